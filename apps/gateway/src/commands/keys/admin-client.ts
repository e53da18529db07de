import { CommandError } from '../command-error.js';

const TIMEOUT_MS = 120_000;

/** Calls the admin API of any one replica. */
export class AdminClient {
  private readonly base: URL;
  private readonly key: string;

  constructor(url: string) {
    const base = URL.parse(`${url.trim().replace(/\/+$/, '')}/admin/`);
    if (!base?.protocol.startsWith('http')) {
      throw new CommandError(
        '--url takes the address of the ops port, such as http://127.0.0.1:9464.',
      );
    }
    this.base = base;
    // Not a flag, which would show in the shell's history and the list of processes.
    this.key = process.env.SEAWALL_ADMIN_KEY?.trim() ?? '';
    if (!/^[ -~]+$/.test(this.key)) {
      throw new CommandError("Set SEAWALL_ADMIN_KEY to the config's auth.adminKey.");
    }
  }

  async send(method: string, path: string, body?: object): Promise<Response> {
    const response = await fetch(new URL(path, this.base), {
      method,
      headers: { authorization: `Bearer ${this.key}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => {
      throw new CommandError(
        `No answer from ${this.base.origin}. Name the ops port with --url or SEAWALL_OPS_URL.`,
      );
    });
    if (response.ok) return response;
    const { message } = (await response.json().catch(() => ({}))) as { message?: string };
    throw new CommandError(
      message ?? `${this.base.origin} answered ${response.status}. Is it the ops port?`,
    );
  }

  async ask<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    return (await (await this.send(method, path, body)).json()) as Reply;
  }
}
