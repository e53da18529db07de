import {
  Injectable,
  type BeforeApplicationShutdown,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { LiveConfig, type Config, type Model } from '#config';
import { GatewayError, Log, Notices } from '#core';
import { Fleet } from '#redis';
import { Breaker, type BreakerEvents } from './breaker.js';
import { noticeOfTransition } from './breaker-notice.js';
import type { BreakerReport } from './breaker-report.js';
import { RedisBreakerStore } from './redis-breaker.store.js';

const TOPIC = 'breaker';
/** Pub/sub can lose a message, so every breaker is also read again this often. */
const REREAD_MS = 1000;

type TransitionListener = BreakerEvents['onTransition'];

/** Every model's breaker, kept in step with the fleet. */
@Injectable()
export class Breakers implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly breakers = new Map<string, Breaker>();
  private readonly listeners: TransitionListener[] = [];
  private timer?: NodeJS.Timeout;

  private readonly events: BreakerEvents = {
    onChange: (model) => this.fleet.publish(TOPIC, model.id),
    onRest: ({ id, provider }, cause, forMs) =>
      this.log.warn({ model: id, provider: provider.id, cause, forMs }, 'model resting'),
    onTransition: (model, from, to, epoch) => {
      this.log[to === 'open' ? 'warn' : 'info']({ model: model.id, from, to }, 'breaker');
      for (const listener of this.listeners) listener(model, from, to, epoch);
    },
  };

  constructor(
    private readonly config: LiveConfig,
    private readonly fleet: Fleet,
    private readonly store: RedisBreakerStore,
    private readonly log: Log,
    private readonly notices: Notices,
  ) {}

  /** Reads every breaker before the first request, so that a new replica knows of an outage. */
  async onApplicationBootstrap(): Promise<void> {
    this.config.onChange((config) => this.adopt(config));
    this.fleet.subscribe(TOPIC, (modelId) => void this.breakers.get(modelId)?.sync());
    this.fleet.onChange(() => void this.syncAll());
    this.timer = setInterval(() => void this.syncAll(), REREAD_MS).unref();
    await this.syncAll();
    // Only now, since an outage that a new replica finds is no news.
    this.onTransition((...transition) => {
      const notice = noticeOfTransition(...transition);
      if (notice) this.notices.send(notice);
    });
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    await this.syncAll();
    for (const breaker of this.breakers.values()) breaker.shutDown();
  }

  of(model: Model): Breaker {
    let breaker = this.breakers.get(model.id);
    if (!breaker) {
      breaker = new Breaker(model, this.store, this.events);
      this.breakers.set(model.id, breaker);
      // The fleet may know of an outage of a model that no caller has named here before.
      if (model.isNamedByCaller) void breaker.sync();
    }
    return breaker;
  }

  /** The breakers of the models in the current config. */
  all(): Breaker[] {
    return Array.from(this.config.current.models.values(), (model) => this.of(model));
  }

  onTransition(listener: TransitionListener): void {
    this.listeners.push(listener);
  }

  async reports(): Promise<BreakerReport[]> {
    await this.syncAll();
    return this.all().map((breaker) => breaker.report());
  }

  /** Holds a breaker open, or resets it, for the whole fleet. */
  async force(modelId: string, open: boolean): Promise<BreakerReport> {
    const model = this.config.current.models.get(modelId);
    if (!model) throw new GatewayError('not_found', 'The config has no such model.');
    const breaker = this.of(model);
    if (!this.fleet.configured) {
      await breaker.force(open);
    } else if (!(await breaker.forceFleet(open))) {
      const message = 'Redis did not answer, so the fleet may not have this change. Try again.';
      throw new GatewayError('overloaded', message, { retryAfterMs: REREAD_MS });
    }
    return breaker.report();
  }

  private adopt(config: Config): void {
    for (const [id, breaker] of this.breakers) {
      const model = config.models.get(id);
      if (model) {
        breaker.model = model;
      } else {
        breaker.shutDown();
        this.breakers.delete(id);
      }
    }
    void this.syncAll();
  }

  private async syncAll(): Promise<void> {
    await Promise.all(this.all().map((breaker) => breaker.sync()));
  }
}
