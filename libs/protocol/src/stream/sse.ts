/** Every SSE client skips a comment, wherever it comes. */
export const SSE_COMMENT = ': ping\n\n';

export function sseEvent(data: string, name?: string): string {
  const lines = data.includes('\n') ? data.replaceAll('\n', '\ndata: ') : data;
  return name === undefined ? `data: ${lines}\n\n` : `event: ${name}\ndata: ${lines}\n\n`;
}

/** For the dialects that name each event after its `type`. */
export function typedEvent(event: { readonly type: string } & Record<string, unknown>): string {
  return sseEvent(JSON.stringify(event), event.type);
}
