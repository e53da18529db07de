import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { ActivityReading } from '#telemetry';
import { OpsContext } from '../ops-context.js';
import type { ReplicaState } from './overview.js';

const REPORT_EVERY_MS = 1000;
/** A replica that has died stays in sight for this long. */
const KEPT_MS = 60_000;

export interface ReplicaReport extends Omit<ReplicaState, 'isThisOne' | 'perSecond'> {
  readonly activity: ActivityReading;
}

/** Has each replica tell the others of itself, so that any one can show the fleet. */
@Injectable()
export class ReplicaReports implements OnModuleInit, OnModuleDestroy {
  private readonly id = randomUUID();
  private timer?: NodeJS.Timeout;

  constructor(private readonly gateway: OpsContext) {}

  onModuleInit(): void {
    this.timer = setInterval(() => void this.send(), REPORT_EVERY_MS).unref();
    void this.send();
    // Reading also removes the reports of dead replicas, which would pile up where nobody opens the console.
    void this.all();
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.timer);
    const { fleet, keys } = this.gateway;
    await fleet.call((redis) => redis.hdel(keys.replicaReports(), this.id));
  }

  /** This replica's comes first. */
  async all(): Promise<ReplicaReport[]> {
    const { fleet, keys } = this.gateway;
    const key = keys.replicaReports();
    const stored = await fleet.callInBulk((redis) => redis.hvals(key));
    const others = (stored ?? []).flatMap((text): ReplicaReport[] => {
      const { at, ...report } = JSON.parse(text) as ReplicaReport & { at: number };
      const silentMs = Math.max(0, Date.now() - at);
      if (silentMs > KEPT_MS) void fleet.call((redis) => redis.hdel(key, report.id));
      return report.id === this.id || silentMs > KEPT_MS ? [] : [{ ...report, silentMs }];
    });
    return [this.own(), ...others];
  }

  private own(): ReplicaReport {
    const { activity, inFlight, drain, reloader } = this.gateway;
    return {
      id: this.id,
      name: hostname(),
      startedAt: performance.timeOrigin,
      silentMs: 0,
      isDraining: drain.started,
      ignoresConfigSince: reloader?.ignored?.since,
      running: inFlight.size,
      memoryMb: Math.round(process.memoryUsage.rss() / 2 ** 20),
      activity: activity.read(),
    };
  }

  private async send(): Promise<void> {
    const { fleet, keys, records } = this.gateway;
    if (!fleet.up || !records.isOn) return;
    const key = keys.replicaReports();
    const report = JSON.stringify({ ...this.own(), at: Date.now() });
    await fleet.callInBulk(async (redis) => {
      await redis.hset(key, this.id, report);
      return redis.pexpire(key, KEPT_MS);
    });
  }
}
