import type { Config } from './config.js';

/** The config in force. A request reads `current` once and keeps that snapshot to its end. */
export class LiveConfig {
  private readonly preparations: ((config: Config) => Promise<void>)[] = [];
  private readonly listeners: ((config: Config) => void)[] = [];

  constructor(public current: Config) {}

  /** For work that must be done before any request sees a new config. */
  beforeChange(prepare: (config: Config) => Promise<void>): void {
    this.preparations.push(prepare);
  }

  onChange(listener: (config: Config) => void): void {
    this.listeners.push(listener);
  }

  async replace(config: Config): Promise<void> {
    for (const prepare of this.preparations) await prepare(config);
    this.current = config;
    for (const listener of this.listeners) listener(config);
  }
}
