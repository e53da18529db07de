import { watchFile } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Counter } from 'prom-client';
import {
  ConfigError,
  parseConfig,
  readConfigText,
  type Config,
  type LiveConfig,
  type Override,
} from '#config';
import type { Log } from '#core';

/** Polling follows the symlink that Kubernetes swaps, which a file-system watch would lose. */
const POLL_MS = 500;
/** A file that is being written may be valid halfway, without its limits or its keys. */
const SETTLE_MS = 100;

const RESTART_ONLY = ['host', 'port', 'opsPort', 'keepAliveMs'] as const;

export interface ConfigSource {
  readonly path: string;
  /** As it was when the gateway started. */
  readonly text: string;
  readonly override: Override;
}

/** Applies a changed config file. A bad one is logged, counted and ignored. */
export class ConfigReloader {
  private readonly reloads = new Counter({
    name: 'seawall_config_reloads_total',
    help: 'Changed config files, by whether they were applied.',
    labelNames: ['result'],
  });
  private lastText: string | undefined;
  private queue = Promise.resolve();

  constructor(
    private readonly source: ConfigSource,
    private readonly config: LiveConfig,
    private readonly log: Log,
  ) {
    this.lastText = source.text;
    for (const result of ['success', 'failure']) this.reloads.inc({ result }, 0);
  }

  start(): void {
    watchFile(this.source.path, { interval: POLL_MS, persistent: false }, () =>
      this.enqueue(false),
    );
    process.on('SIGHUP', () => this.enqueue(true));
    // The file may have changed while the gateway was starting.
    this.enqueue(false);
  }

  private enqueue(evenIfSame: boolean): void {
    this.queue = this.queue.then(() => this.reload(evenIfSame));
  }

  private async reload(evenIfSame: boolean): Promise<void> {
    try {
      const text = await this.settledText();
      if (text === this.lastText && !evenIfSame) return;
      this.lastText = text;
      await this.config.replace(this.parse(text));
      this.reloads.inc({ result: 'success' });
      this.log.info({}, 'config reloaded');
    } catch (error) {
      this.reloads.inc({ result: 'failure' });
      const problems = error instanceof ConfigError ? error.problems : ['It could not be applied.'];
      this.log.error({ problems }, 'config ignored');
    }
  }

  private async settledText(): Promise<string> {
    for (let text = await readConfigText(this.source.path); ;) {
      await sleep(SETTLE_MS);
      const again = await readConfigText(this.source.path);
      if (again === text) return text;
      text = again;
    }
  }

  private parse(text: string): Config {
    const { server, redis } = this.config.current;
    const wanted = parseConfig(text, process.env, this.source.override);
    if (wanted.server.host !== server.host) {
      // Whether the gateway may be open depends on where it listens now, not where it would after a restart.
      parseConfig(text, process.env, (file) => ({
        ...this.source.override(file),
        server: { host: server.host },
      }));
    }
    const changed = RESTART_ONLY.filter((name) => wanted.server[name] !== server[name]);
    const settings = changed.map((name) => `server.${name.replace(/Ms$/, '')}`);
    // The expected count matters only to a replica that is starting.
    const [wantedLink, link] = [wanted.redis, redis].map((settings) => ({
      ...settings,
      expectedReplicas: 0,
    }));
    if (!isDeepStrictEqual(wantedLink, link)) settings.push('redis');
    if (settings.length > 0) this.log.warn({ settings }, 'these settings need a restart');
    const kept = Object.fromEntries(changed.map((name) => [name, server[name]]));
    return { ...wanted, redis, server: { ...wanted.server, ...kept } };
  }
}
