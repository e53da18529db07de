import { EventEmitter, once } from 'node:events';
import type { RedisSettings } from '#config';
import type { Log } from '#core';
import { BulkConnection } from './bulk-connection.js';
import { addressOf, createClient, createSubscriber, reconnect } from './connection.js';
import { Dispatcher } from './dispatcher.js';
import { evaluate } from './evaluate.js';
import { Fleet, type LuaScript, type RedisClient } from './fleet.js';
import { Health } from './health.js';
import { BEAT_INTERVAL_MS, Heartbeat } from './heartbeat.js';
import type { Keys } from './keys.js';
import { readMemoryInfo } from './memory-info.js';

const STARTUP_WAIT_MS = 2000;
const NO_REPLY = Promise.resolve(undefined);

export class RedisFleet extends Fleet {
  readonly configured = true;
  private readonly client: RedisClient;
  /** A connection that has subscribed can do nothing else. */
  private readonly subscriber: RedisClient;
  private readonly health: Health;
  private readonly dispatcher: Dispatcher;
  private readonly bulk: BulkConnection;
  private readonly heartbeat: Heartbeat;
  private readonly beatTimer: NodeJS.Timeout;
  private readonly hints = new EventEmitter();
  private readonly flushListeners: (() => void)[] = [];
  private warnedOfEviction = false;

  constructor(
    private readonly settings: RedisSettings,
    private readonly keys: Keys,
    private readonly log: Log,
  ) {
    super();
    this.client = createClient(settings);
    this.subscriber = createSubscriber(settings);
    this.health = new Health(log, addressOf(settings));
    this.dispatcher = new Dispatcher(this.client, settings.timeoutMs, this.health);
    this.bulk = new BulkConnection(settings, this.health);
    this.heartbeat = new Heartbeat(this.dispatcher, this.health, keys, () => {
      reconnect(this.client);
      reconnect(this.subscriber);
      reconnect(this.bulk.client);
    });
    this.beatTimer = setInterval(() => void this.heartbeat.beat(), BEAT_INTERVAL_MS).unref();
    this.watchConnection();
    this.listenForHints();
  }

  get up(): boolean {
    return this.health.up;
  }

  get reachable(): boolean {
    return this.health.reachable;
  }

  get replicas(): number {
    return this.heartbeat.replicas ?? this.settings.expectedReplicas;
  }

  /** Resolves once Redis is up or plainly is not: the gateway starts either way. */
  async firstCheck(): Promise<void> {
    try {
      await once(this.client, 'ready', { signal: AbortSignal.timeout(STARTUP_WAIT_MS) });
      await this.heartbeat.beat();
    } catch {
      this.health.markDown(this.health.reason ?? 'timeout');
    }
  }

  run(
    script: LuaScript,
    keys: readonly string[],
    args: readonly (string | number)[],
    requests = 1,
  ): Promise<unknown> {
    if (!this.reachable) return NO_REPLY;
    return this.dispatcher.send((client) => evaluate(client, script, keys, args), requests);
  }

  call<T>(command: (client: RedisClient) => Promise<T>): Promise<T | undefined> {
    return this.reachable ? this.dispatcher.send(command) : NO_REPLY;
  }

  callInBulk<T>(command: (client: RedisClient) => Promise<T>): Promise<T | undefined> {
    return this.reachable && this.bulk.ready
      ? this.bulk.dispatcher.send(command)
      : this.call(command);
  }

  flush(): void {
    for (const listener of this.flushListeners) listener();
    this.dispatcher.flush();
  }

  onFlush(listener: () => void): void {
    this.flushListeners.push(listener);
  }

  publish(topic: string, message: string): void {
    if (!this.reachable) this.hints.emit(topic, message);
    else void this.call((client) => client.publish(this.keys.hints(), `${topic}\n${message}`));
  }

  subscribe(topic: string, listener: (message: string) => void): void {
    this.hints.on(topic, listener);
  }

  onChange(listener: (up: boolean) => void): void {
    this.health.onChange(listener);
  }

  onBeat(listener: (isEmptied: boolean) => void): void {
    this.heartbeat.listeners.push(listener);
  }

  async onApplicationShutdown(): Promise<void> {
    clearInterval(this.beatTimer);
    await this.heartbeat.stop();
    this.health.markClosed();
    this.client.disconnect();
    this.subscriber.disconnect();
    this.bulk.close();
  }

  private watchConnection(): void {
    const client: EventEmitter = this.client;
    client.on('ready', () => void this.heartbeat.beat());
    client.on('close', () => this.health.markDown('connection closed'));
    client.on('error', (error: Error) => this.health.markDown(error.message));
    this.onChange((up) => {
      if (up) void this.warnOfEviction();
    });
  }

  private listenForHints(): void {
    const subscriber: EventEmitter = this.subscriber;
    // Hints may be lost, and the other connection reports the same faults.
    const ignore = () => undefined;
    subscriber.on('error', ignore);
    subscriber.on('ready', () => void this.subscriber.subscribe(this.keys.hints()).catch(ignore));
    subscriber.on('message', (_channel: string, hint: string) => {
      const topicEnd = hint.indexOf('\n');
      this.hints.emit(hint.slice(0, topicEnd), hint.slice(topicEnd + 1));
    });
  }

  private async warnOfEviction(): Promise<void> {
    const primaries = await this.call(readMemoryInfo);
    const evicting = primaries?.find(({ policy }) => policy && policy !== 'noeviction');
    if (!evicting || this.warnedOfEviction) return;
    this.warnedOfEviction = true;
    this.log.warn(
      { policy: evicting.policy },
      'redis may evict limits and spend: set maxmemory-policy to noeviction',
    );
  }
}
