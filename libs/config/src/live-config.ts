import type { Config, Limits } from './config.js';
import { listTenants, tenantNamed } from './tenants.js';

/** What the admin API adds to the file. */
export interface StoredSettings {
  readonly tenants: ReadonlyMap<string, Limits>;
  readonly hasStoredKeys: boolean;
}

/** The config in force. A request reads `current` once and keeps that snapshot to its end. */
export class LiveConfig {
  current: Config;
  private stored?: StoredSettings;
  private readonly listeners: ((config: Config) => void)[] = [];

  /** `file` is the config without what is stored. */
  constructor(public file: Config) {
    this.current = file;
  }

  onChange(listener: (config: Config) => void): void {
    this.listeners.push(listener);
  }

  replace(file: Config): void {
    this.file = file;
    this.current = this.stored ? withStored(file, this.stored) : file;
    for (const listener of this.listeners) listener(this.current);
  }

  adopt(stored: StoredSettings): void {
    this.stored = stored;
    this.replace(this.file);
  }
}

/** A stored tenant's limits win over the file's. */
function withStored(file: Config, { tenants, hasStoredKeys }: StoredSettings): Config {
  const all = new Map(file.tenants);
  for (const [name, limits] of tenants) all.set(tenantNamed(name, file), limits);
  return { ...file, ...listTenants(all), auth: { ...file.auth, hasStoredKeys } };
}
