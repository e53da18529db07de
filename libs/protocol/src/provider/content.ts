import {
  joinTexts,
  type ImagePart,
  type InputPart,
  type Message,
  type OutputPart,
  type Text,
} from '#core';
import { unsupported } from './call-draft.js';

type ToolResult = Extract<Message, { role: 'tool' }>;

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

export function imagesOf(parts: readonly InputPart[]): ImagePart[] {
  return parts.filter((part) => part.type === 'image');
}

/** The provider fetches the URL; the gateway never does. */
export function webUrl(url: string): string {
  if (!WEB_URL.test(url)) throw unsupported('an image that is neither base64 nor a web URL');
  return url;
}

export function imageUrl({ source }: ImagePart): Text {
  if (source.type === 'url') return webUrl(source.url);
  return joinTexts([`data:${source.mediaType};base64,`, source.data]);
}
