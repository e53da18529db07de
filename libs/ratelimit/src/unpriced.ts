// Prices are checked when a budget is set. That misses a model that a caller names, and one that is added after a stored budget.
import { lacksPrice } from '#config';
import { invalidRequest, type Exchange } from '#core';
import { isBudget, type Meter } from './meter.js';

/** Throws if no model is left. */
export function leaveOutUnpriced(exchange: Exchange, meters: readonly Meter[]): void {
  const { plan, request } = exchange;
  if (!request.operation.isBilled || !plan.some(({ model }) => lacksPrice(model))) return;
  const isCapped = meters.some(isBudget);
  const priced = plan.filter(
    ({ model }) => !lacksPrice(model) || !(isCapped || model.limits?.spend.length),
  );
  if (priced.length === 0) {
    throw invalidRequest(
      'A budget applies to this request, and no price is known for the model that it names.',
      'model',
    );
  }
  exchange.plan = priced;
}
