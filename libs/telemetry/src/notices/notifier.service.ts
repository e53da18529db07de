import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { LiveConfig } from '#config';
import { Log, Notices, type Notice } from '#core';
import { Fleet, Keys, loadScript, shortDigestOf } from '#redis';
import { bodyOf, post, POST_TIMEOUT_MS } from './webhook.js';

const CLAIM = loadScript(new URL('claim-notice.lua', import.meta.url));
const TOPIC = 'notice-sent';
const SENT = 'sent';
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;
/** Outlasts one try and the pause after it. */
const CLAIM_MS = POST_TIMEOUT_MS + LONGEST_PAUSE_MS + 5000;
const GIVE_UP_AFTER_MS = 3_600_000;
const MOST_PENDING = 1000;

/** Posts each notice to each `notify` address, from one replica of those that saw its event. */
@Injectable()
export class Notifier extends Notices {
  private readonly replica = randomUUID();
  /** Every replica hears of what was sent, so that an emptied Redis brings no repeat. */
  private readonly sent = new LRUCache<string, true>({
    maxSize: 100_000,
    sizeCalculation: () => 1,
  });
  private readonly pending = new Set<string>();

  constructor(
    private readonly config: LiveConfig,
    private readonly fleet: Fleet,
    private readonly keys: Keys,
    private readonly log: Log,
  ) {
    super();
    fleet.subscribe(TOPIC, (message) => {
      const [name, ttl] = JSON.parse(message) as [string, number];
      this.sent.set(name, true, { ttl });
    });
  }

  get isOn(): boolean {
    return this.config.current.notify.length > 0;
  }

  send(notice: Notice): void {
    for (const { url } of this.config.current.notify) {
      const name = shortDigestOf(`${url} ${notice.event} ${notice.id}`);
      if (this.sent.has(name) || this.pending.has(name)) continue;
      if (this.pending.size >= MOST_PENDING) return;
      this.pending.add(name);
      void this.deliver(name, url, notice).finally(() => this.pending.delete(name));
    }
  }

  /** A replica that has no claim keeps asking, in case the one that has it stops. */
  private async deliver(name: string, url: string, notice: Notice): Promise<void> {
    const body = bodyOf(notice);
    const giveUpAt = performance.now() + GIVE_UP_AFTER_MS;
    let pauseMs = FIRST_PAUSE_MS;
    while (!this.sent.has(name)) {
      // Without Redis it is sent all the same: twice is better than never.
      const holder = (await this.claim(name, this.replica, CLAIM_MS)) ?? this.replica;
      if (holder === SENT) break;
      if (holder === this.replica) {
        const failure = await post(url, body);
        const isLast = !failure || failure.isFinal === true || performance.now() > giveUpAt;
        if (failure && (isLast || pauseMs === FIRST_PAUSE_MS)) {
          const fields = { event: notice.event, host: new URL(url).host, reason: failure.reason };
          this.log.warn(fields, isLast ? 'notice dropped' : 'notice delayed');
        }
        if (isLast) return this.markSent(name, notice);
        pauseMs = Math.max(pauseMs, failure.retryAfterMs ?? 0);
      }
      await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS), undefined, { ref: false });
      pauseMs *= 2;
    }
    if (!this.sent.has(name)) this.sent.set(name, true, { ttl: quietMsOf(notice) });
  }

  private async markSent(name: string, notice: Notice): Promise<void> {
    const ttl = quietMsOf(notice);
    this.sent.set(name, true, { ttl });
    this.fleet.publish(TOPIC, JSON.stringify([name, ttl]));
    await this.claim(name, SENT, ttl);
  }

  private claim(name: string, value: string, forMs: number): Promise<unknown> {
    return this.fleet.run(CLAIM, [this.keys.notice(name)], [value, forMs]);
  }
}

function quietMsOf({ quietMs }: Notice): number {
  return Math.max(1000, Math.ceil(quietMs));
}
