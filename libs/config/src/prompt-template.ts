import type { PromptTemplate } from './config.js';

const TOKEN = /(\{\{|\}\}|\{\s*[\p{L}_][\p{L}\p{N}_.-]*\s*\}|[{}])/u;

/** Splits `Hello {name}` into text and variables. Undefined if a brace is neither that nor doubled. */
export function parseTemplate(text: string): PromptTemplate | undefined {
  const pieces = text.split(TOKEN);
  if (pieces.some((piece) => piece === '{' || piece === '}')) return undefined;
  return pieces.map((piece) => {
    if (piece === '{{' || piece === '}}') return piece.charAt(0);
    return piece.startsWith('{') ? { variable: piece.slice(1, -1).trim() } : piece;
  });
}
