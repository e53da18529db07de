import { isDeepStrictEqual } from 'node:util';
import { Counter, Gauge } from 'prom-client';
import {
  ConfigError,
  parseConfig,
  stillNamedIn,
  withVariables,
  type Config,
  type ConfigReading,
  type LiveConfig,
  type Override,
} from '#config';
import type { Log, Notices } from '#core';
import { VENDORS } from '#providers';
import type { AuditTrail } from '../admin/audit-trail.js';
import { ConfigReports } from './config-reports.js';
import { ConfigWatcher, isSameReading } from './config-watcher.js';

const RESTART_ONLY = ['host', 'port', 'opsPort', 'keepAliveMs'] as const;

export interface ConfigSource {
  readonly path: string;
  /** As it was when the gateway started. */
  readonly reading: ConfigReading;
  readonly override: Override;
  /** Keys that the override adds, and that no file can therefore revoke. */
  readonly madeUpKeys?: readonly string[];
}

/** Applies a changed config file. Of a bad one, it applies only the removal of credentials. */
export class ConfigReloader {
  /** Set while the file on disk is not the one in force. */
  ignored?: { readonly since: string; readonly revoked: number };
  private readonly reloads = new Counter({
    name: 'seawall_config_reloads_total',
    help: 'Changed config files, by whether they were applied.',
    labelNames: ['result'],
  });
  private readonly ignoredGauge = new Gauge({
    name: 'seawall_config_ignored',
    help: '1 while the config file is refused, and an earlier one is in force.',
  });
  private readonly watcher: ConfigWatcher;
  private readonly reports: ConfigReports;
  private applied: Config;
  private last: ConfigReading | undefined;
  /** A file that is blank or gone says nothing of keys, so this leaves those out. */
  private lastText: string;
  private queue = Promise.resolve();

  constructor(
    private readonly source: ConfigSource,
    private readonly config: LiveConfig,
    private readonly log: Log,
    audit: AuditTrail,
    notices: Notices,
  ) {
    this.watcher = new ConfigWatcher(source.path, () => this.enqueue(false));
    this.reports = new ConfigReports(source.reading, audit, notices);
    this.applied = config.file;
    this.last = source.reading;
    this.lastText = source.reading.text;
    for (const result of ['success', 'failure']) this.reloads.inc({ result }, 0);
  }

  start(): void {
    this.watcher.watch(this.source.reading);
    process.on('SIGHUP', () => this.enqueue(true));
    // The file may have changed while the gateway was starting.
    this.enqueue(false);
  }

  private enqueue(evenIfSame: boolean): void {
    this.queue = this.queue.then(() => this.reload(evenIfSame));
  }

  private async reload(evenIfSame: boolean): Promise<void> {
    const { last } = this;
    this.last = undefined;
    try {
      const reading = (this.last = await this.watcher.read());
      const isBlank = reading.text.trim() === '';
      if (last && isSameReading(reading, last) && !isBlank && !evenIfSame) return;
      if (!isBlank) this.lastText = reading.text;
      this.config.replace(this.parse(reading));
      this.applied = this.config.file;
      this.ignored = undefined;
      this.reloads.inc({ result: 'success' });
      this.reports.applied(reading);
      this.log.info({}, 'config reloaded');
    } catch (error) {
      const revoked = this.revoke();
      this.ignored = {
        since: this.ignored?.since ?? new Date().toISOString(),
        revoked: revoked.length,
      };
      this.reloads.inc({ result: 'failure' });
      const problems = error instanceof ConfigError ? error.problems : ['It could not be applied.'];
      this.reports.ignored(this.lastText, problems, revoked);
      this.log.error({ problems, revoked }, 'config ignored');
    }
    this.ignoredGauge.set(Number(this.ignored !== undefined));
  }

  /** Gives the names of what is no longer accepted. */
  private revoke(): string[] {
    const before = this.applied.auth;
    const auth = stillNamedIn(
      withVariables(this.lastText, this.source.path),
      before,
      this.source.madeUpKeys,
    );
    if (!isDeepStrictEqual(auth, this.config.file.auth)) {
      this.config.replace({ ...this.applied, auth });
    }
    const kept = new Set(auth.keys);
    return [
      ...before.keys.filter((key) => !kept.has(key)).map(({ name }) => name),
      ...(['adminKey', 'jwt'] as const)
        .filter((way) => before[way] && !auth[way])
        .map((way) => `auth.${way}`),
    ];
  }

  private parse({ text, variables }: ConfigReading): Config {
    const { server, redis, auth } = this.config.current;
    const wanted = parseConfig(text, variables, VENDORS, this.source.override);
    if (wanted.server.host !== server.host) {
      // Whether the gateway may be open depends on where it listens now, not where it would after a restart.
      parseConfig(text, variables, VENDORS, (file) => ({
        ...this.source.override(file),
        server: { host: server.host },
      }));
    }
    const changed = RESTART_ONLY.filter((name) => wanted.server[name] !== server[name]);
    const settings = changed.map((name) => `server.${name.replace(/Ms$/, '')}`);
    // The expected count matters only to a replica that is starting, and the room is no part of the link.
    const [wantedLink, link] = [wanted.redis, redis].map((settings) => ({
      ...settings,
      expectedReplicas: 0,
      maxStoredBytes: 0,
    }));
    if (!isDeepStrictEqual(wantedLink, link)) settings.push('redis');
    // Deleting the last key must shut its holder out, not let everyone in.
    if (auth.required && !wanted.auth.required) settings.push('auth');
    if (settings.length > 0) this.log.warn({ settings }, 'these settings need a restart');
    const kept = Object.fromEntries(changed.map((name) => [name, server[name]]));
    return {
      ...wanted,
      redis: redis && { ...redis, maxStoredBytes: wanted.redis?.maxStoredBytes },
      server: { ...wanted.server, ...kept },
      auth: { ...wanted.auth, required: wanted.auth.required || auth.required },
    };
  }
}
