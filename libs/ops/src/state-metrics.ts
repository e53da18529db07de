import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Counter, Gauge, register } from 'prom-client';
import type { BreakerState } from '#circuit';
import { OpsContext } from './ops-context.js';

const STATE_NUMBERS: Record<BreakerState, number> = {
  closed: 0,
  open: 1,
  half_open: 2,
  forced_open: 3,
};

/** Gauges named like counters, which promtool refuses. Their siblings without `_total` remain. */
const MISNAMED_DEFAULTS = ['handles', 'requests', 'resources'].map(
  (kind) => `nodejs_active_${kind}_total`,
);

/** The metrics that describe the fleet's state, read when Prometheus asks. */
@Injectable()
export class StateMetrics implements OnModuleInit {
  constructor(private readonly gateway: OpsContext) {}

  onModuleInit(): void {
    for (const name of MISNAMED_DEFAULTS) register.removeSingleMetric(name);
    this.watchBreakers();
    this.watchSpend();
    const { fleet } = this.gateway;
    // Without Redis in the config there is none to be down, and nothing to alert on.
    if (!fleet.configured) return;
    new Gauge({
      name: 'seawall_redis_up',
      help: '1 while this replica can use Redis.',
      collect() {
        this.set(Number(fleet.up));
      },
    });
  }

  private watchBreakers(): void {
    const { breakers } = this.gateway;
    const transitions = new Counter({
      name: 'seawall_breaker_transitions_total',
      help: 'Changes of breaker state that this replica has seen.',
      labelNames: ['model', 'to'],
      collect() {
        for (const { model } of breakers.all()) this.inc({ model: model.id, to: 'open' }, 0);
      },
    });
    breakers.onTransition((model, _from, to) => transitions.inc({ model: model.id, to }));
    new Gauge({
      name: 'seawall_model_resting',
      help: '1 while the fleet keeps off a model, by cause. 0, with no cause, while it does not.',
      labelNames: ['model', 'cause'],
      collect() {
        this.reset();
        for (const { model, restCause } of breakers.all()) {
          this.set({ model: model.id, cause: restCause ?? '' }, Number(restCause !== undefined));
        }
      },
    });
    new Gauge({
      name: 'seawall_breaker_state',
      help: '0 closed, 1 open, 2 half open, 3 forced open.',
      labelNames: ['model'],
      collect() {
        this.reset();
        for (const { model, state } of breakers.all()) {
          this.set({ model: model.id }, STATE_NUMBERS[state]);
        }
      },
    });
  }

  private watchSpend(): void {
    const { spend, registry } = this.gateway;
    new Gauge({
      name: 'seawall_spend_used_ratio',
      help: 'The share of each spend cap that the fleet has used.',
      labelNames: ['scope', 'name', 'period'],
      async collect() {
        const ratios = await spend.spendRatios(registry.copy.keysInUse());
        this.reset();
        for (const { ratio, ...labels } of ratios) this.set(labels, ratio);
      },
    });
  }
}
