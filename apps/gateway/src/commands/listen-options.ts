import type { Override } from '#config';

export interface ListenOptions {
  readonly host?: string;
  readonly port?: number;
  readonly opsPort?: number;
}

/** Flags win over the file, and go through the same checks. */
export function listenOverride({ host, port, opsPort }: ListenOptions): Override {
  const flags = Object.entries({ host, port, opsPort }).filter(([, value]) => value !== undefined);
  return (file) => ({ ...file, server: { ...file.server, ...Object.fromEntries(flags) } });
}
