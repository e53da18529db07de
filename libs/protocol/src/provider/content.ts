import {
  joinTexts,
  type DocumentPart,
  type ImagePart,
  type InputPart,
  type Message,
  type OutputPart,
  type Text,
} from '#core';
import { unsupported } from './unsupported.js';

type ToolResult = Extract<Message, { role: 'tool' }>;

export const PDF = 'application/pdf';
/** By how their base64 starts. */
const IMAGE_TYPES = [
  ['image/jpeg', '/9j/'],
  ['image/png', 'iVBOR'],
  ['image/gif', 'R0lGO'],
  ['image/webp', 'UklGR'],
] as const;
const WEB_URL = /^https?:\/\//i;

/** For a place that takes one string. Separate blocks of a prompt stay separate paragraphs. */
export function joinText(parts: readonly (InputPart | OutputPart)[], separator = '\n\n'): Text {
  const texts: Text[] = [];
  for (const part of parts) {
    if ((part.type === 'text' || part.type === 'refusal') && part.text !== '') {
      texts.push(part.text);
    }
  }
  return joinTexts(texts, separator);
}

/** For dialects with no flag for a failed call, where the text has to say so. */
export function resultText({ parts, isError }: ToolResult): Text {
  return isError ? joinTexts(['Error: ', joinText(parts)]) : joinText(parts);
}

export function attachmentsOf(parts: readonly InputPart[]): (ImagePart | DocumentPart)[] {
  return parts.filter((part) => part.type !== 'text');
}

/**
 * For a provider that takes only these four. Callers often name the wrong one, which Claude
 * refuses: https://github.com/vybestack/llxprt-code/issues/2130
 */
export function imageTypeOf(mediaType: string, data: Text): (typeof IMAGE_TYPES)[number][0] {
  const opening = typeof data === 'string' ? data : data.opening(5);
  const [type] =
    IMAGE_TYPES.find(([, start]) => opening.startsWith(start)) ??
    IMAGE_TYPES.find(([name]) => name === mediaType.replace('jpg', 'jpeg')) ??
    [];
  if (!type) throw unsupported('images other than JPEG, PNG, GIF and WebP');
  return type;
}

/** The provider fetches the URL; the gateway never does. */
export function webUrl(url: string): string {
  if (!WEB_URL.test(url)) throw unsupported('a file that is neither base64 nor a web URL');
  return url;
}

export function fileUrl({ source }: ImagePart | DocumentPart): Text {
  if (source.type === 'url') return webUrl(source.url);
  return joinTexts([`data:${source.mediaType};base64,`, source.data]);
}

/** OpenAI refuses a file without a name, and goes by its ending. */
export function fileName({ name = 'document', source }: DocumentPart): string {
  const isPdf = source.type === 'base64' && source.mediaType === PDF;
  return isPdf && !/\.pdf$/i.test(name) ? `${name}.pdf` : name;
}
