import { Injectable } from '@nestjs/common';
import { inDollars, NANOS_A_DOLLAR, Notices } from '#core';
import { isBudget, isHeadroom, type Meter } from '../meter.js';

const WARNING_SHARE = 0.8;

/** Tells the operators of a budget that is nearly spent, and of one that is. */
@Injectable()
export class BudgetWatch {
  constructor(private readonly notices: Notices) {}

  noteLevels(of: readonly { readonly meter: Meter }[], levels: readonly number[]): void {
    if (!this.notices.isOn) return;
    levels.forEach((level, index) => {
      const meter = of[index]?.meter;
      if (!meter?.period || !isBudget(meter) || isHeadroom(meter)) return;
      if (level >= WARNING_SHARE * meter.period.cap) this.tell(meter, level, 80);
      if (level >= meter.period.cap) this.tell(meter, level, 100);
    });
  }

  /** A budget seldom reaches its cap exactly. It is spent once it refuses a request. */
  noteRefusal(meter: Meter, level: number): void {
    this.noteLevels([{ meter }], [level]);
    if (this.notices.isOn && meter.capacity === meter.period?.cap) this.tell(meter, level, 100);
  }

  private tell({ scope, name, key, period }: Meter, level: number, percent: 80 | 100): void {
    // Users' budgets run out all day, and would drown the rest.
    if (!period || scope === 'user') return;
    const { unit, endsAt, cap } = period;
    const owner = scope === 'global' ? 'the gateway' : `the ${scope} "${name}"`;
    const state = percent === 80 ? 'has passed 80%' : 'has too little left, and refuses requests';
    const resetsAt = new Date(endsAt).toISOString();
    this.notices.send({
      event: 'budget',
      // One large request may be refused early, which must not use up the notice of the real end.
      id: JSON.stringify([key, cap, percent, level >= WARNING_SHARE * cap]),
      quietMs: endsAt - Date.now(),
      text:
        `The ${unit === 'day' ? 'daily' : 'monthly'} budget of ${owner} ${state}: ` +
        `$${inDollars(level)} of $${inDollars(cap)} is used. It starts again at ${resetsAt}.`,
      fields: {
        percent,
        scope,
        name,
        period: unit,
        usedUsd: level / NANOS_A_DOLLAR,
        limitUsd: cap / NANOS_A_DOLLAR,
        resetsAt,
      },
    });
  }
}
