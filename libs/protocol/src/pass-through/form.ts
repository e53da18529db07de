// A form's fields become JSON, so that guards and codecs read them as they read any other request.
import { randomUUID } from 'node:crypto';
import { ContentDisposition } from '@remix-run/headers/content-disposition';
import {
  getMultipartBoundary,
  MultipartParseError,
  parseMultipart,
  type MultipartPart,
} from '@remix-run/multipart-parser';
import {
  invalidRequest,
  isText,
  RequestBytes,
  type JsonObject,
  BodyWriter,
  type Upload,
} from '#core';
import type { ProviderCall } from '../codec.js';
import { asCount, asObject, asText } from '../json/json-values.js';

const MAX_PARTS = 500;
/** As JSON it may be six times as long. Four samples of speakers' voices fit. */
const MAX_TEXT_BYTES = 8 * 2 ** 20;
/** Any other part is text, whatever it claims, or it could carry a prompt past the guards. */
const FILE_FIELD = /^(?:file|image|mask|markup)(?:\[\d*\])?$/;
const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+$/;

export function isForm(contentType: string | undefined): contentType is string {
  return contentType !== undefined && /^multipart\/form-data/i.test(contentType);
}

/** A name that comes twice has a list. The files stay views of `source`. */
export function readForm(
  source: RequestBytes,
  contentType: string,
): { fields: RequestBytes; upload: Upload } {
  const files: Buffer[] = [];
  let textBytes = 0;
  const valueOf = (part: MultipartPart, name: string) => {
    if (FILE_FIELD.test(name)) {
      // The part's own getter would print a charset that it does not know, which is the caller's text.
      const { filename } = ContentDisposition.from(part.headers['content-disposition'] ?? '');
      return { filename, type: part.mediaType, place: files.push(contentOf(part)) - 1 };
    }
    textBytes += part.size;
    if (textBytes <= MAX_TEXT_BYTES) return part.text;
    throw invalidRequest('The form has more than 8 MB outside its files.');
  };
  const entries = Map.groupBy(partsOf(source.bytes, contentType), ({ name = '' }) => name)
    .entries()
    .map(([name, parts]) => {
      const values = parts.map((part) => valueOf(part, name));
      return [name, values.length === 1 ? values[0] : values] as const;
    });
  const json = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  return { fields: RequestBytes.of(json), upload: { source, files } };
}

function partsOf(bytes: Buffer, contentType: string): MultipartPart[] {
  const boundary = getMultipartBoundary(contentType);
  if (!boundary) throw invalidRequest('The Content-Type header of the form names no boundary.');
  // The limit on a body's size has been kept already.
  const limits = { maxParts: MAX_PARTS, maxFileSize: Infinity, maxTotalSize: Infinity };
  try {
    return [...parseMultipart(bytes, { boundary, ...limits })];
  } catch (error) {
    if (!(error instanceof MultipartParseError)) throw error;
    throw invalidRequest(`The request body is not a valid form. ${error.message}.`);
  }
}

function contentOf({ content }: MultipartPart): Buffer {
  const [only] = content;
  if (!only || content.length > 1) return Buffer.concat(content);
  return Buffer.from(only.buffer, only.byteOffset, only.length);
}

/** Written anew, so that a provider's parser finds no field that ours did not. No large file is copied. */
export function writeForm(
  fields: JsonObject,
  { source, files }: Upload,
): Pick<ProviderCall, 'body' | 'headers'> {
  source.assertReadable();
  const boundary = randomUUID();
  const writer = new BodyWriter();
  for (const [name, values] of Object.entries(fields)) {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
    for (const value of values === undefined ? [] : [values].flat()) {
      if (isText(value)) {
        writer.text(`${head}\r\n\r\n${String(value)}\r\n`);
        continue;
      }
      const { filename, type, place } = asObject(value);
      const label = MEDIA_TYPE.exec(asText(type) ?? '')?.[0] ?? 'application/octet-stream';
      const named = `${head}; filename=${quoted(asText(filename) ?? 'upload')}`;
      const file = files[asCount(place)];
      writer.text(`${named}\r\nContent-Type: ${label}\r\n\r\n`);
      if (file) writer.copy(file);
      writer.text('\r\n');
    }
  }
  writer.text(`--${boundary}--\r\n`);
  return {
    body: writer.finish(),
    headers: { 'content-type': `multipart/form-data; boundary=${boundary}` },
  };
}

function quoted(text: string): string {
  return `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
}
