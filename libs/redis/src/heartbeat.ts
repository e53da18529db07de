import { randomUUID } from 'node:crypto';
import { Cluster } from 'ioredis';
import type { Dispatcher } from './dispatcher.js';
import { evaluate } from './evaluate.js';
import type { RedisClient } from './fleet.js';
import type { Health } from './health.js';
import type { Keys } from './keys.js';
import { loadScript } from './lua-script.js';
import { readMemoryInfo } from './memory-info.js';

const HEARTBEAT = loadScript(new URL('lua/heartbeat.lua', import.meta.url));

export const BEAT_INTERVAL_MS = 500;
const BEAT_LIFETIME_MS = 5000;
const FAILED_BEATS_TO_GO_DOWN = 3;
const FAILED_BEATS_TO_RECONNECT = 8;
/** After an outage the others need a moment to send their heartbeats, and must still be counted meanwhile. */
const GOOD_BEATS_TO_TRUST_COUNT = 6;
/** A Redis that is only just under its cap would be full again at once. */
const ROOMY_SHARE = 0.95;

type Beat = [replicas: number, bornAt: number];

/** A small write, twice a second: it counts the replicas, and tells when Redis is back and if it is empty. */
export class Heartbeat {
  /** Unset until Redis has answered once. */
  replicas?: number;
  readonly listeners: ((isEmptied: boolean) => void)[] = [];
  private bornAt = Infinity;
  private readonly id = randomUUID();
  private goodBeats = 0;
  private failedBeats = 0;
  private running?: Promise<void>;
  private stopped = false;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly health: Health,
    private readonly keys: Keys,
    private readonly reconnect: () => void,
  ) {}

  /** Joins the beat under way, if there is one. */
  beat(): Promise<void> {
    return (this.running ??= this.runBeat());
  }

  /** Takes this replica out of the count. */
  async stop(): Promise<void> {
    this.stopped = true;
    await this.running;
    if (!this.health.up) return;
    await this.dispatcher.send((client) => client.zrem(this.keys.replicas(), this.id));
  }

  private async runBeat(): Promise<void> {
    const wasUp = this.health.up;
    const beat = await this.dispatcher.send((client) => this.probe(client));
    this.running = undefined;
    if (this.stopped) return;
    if (beat === undefined) this.onFailure();
    // A beat sent before Redis went down is no sign that it is back.
    else if (wasUp === this.health.up) this.onSuccess(beat);
  }

  private async probe(client: RedisClient): Promise<Beat | undefined> {
    if (this.health.reason === 'OOM') {
      const primaries = await readMemoryInfo(client);
      if (primaries.some(({ usedShare }) => usedShare > ROOMY_SHARE)) return undefined;
    }
    if (client instanceof Cluster) {
      if (this.failedBeats > 0) client.refreshSlotsCache();
      await Promise.all(client.nodes('master').map((node) => node.ping()));
    }
    const keys = [this.keys.replicas(), this.keys.bornAt()];
    return (await evaluate(client, HEARTBEAT, keys, [this.id, BEAT_LIFETIME_MS])) as Beat;
  }

  private onSuccess([count, bornAt]: Beat): void {
    // An earlier time is that of a backup which has been put back, and which needs nothing added.
    const isEmptied = bornAt > this.bornAt;
    this.bornAt = bornAt;
    for (const listener of this.listeners) listener(isEmptied);
    this.failedBeats = 0;
    this.goodBeats = this.health.up ? this.goodBeats + 1 : 0;
    const trusted = this.goodBeats >= GOOD_BEATS_TO_TRUST_COUNT;
    this.replicas = trusted ? count : Math.max(count, this.replicas ?? 1);
    this.health.markUp();
  }

  private onFailure(): void {
    const { health } = this;
    this.failedBeats++;
    if (health.reason === 'OOM') return;
    if (this.failedBeats >= FAILED_BEATS_TO_GO_DOWN) health.markDown(health.reason ?? 'timeout');
    // A demoted primary keeps its sockets open, and a host that has vanished never closes them.
    const silentTooLong = this.failedBeats % FAILED_BEATS_TO_RECONNECT === 0;
    if (health.reason === 'READONLY' || silentTooLong) this.reconnect();
  }
}
