// A model that the config names is checked for its price when the config is read. One that a caller names cannot be.
import { priceOf, type Model } from '#config';
import { invalidRequest, type Exchange } from '#core';
import { UNCAPPED, type Meter } from './meter.js';

const lacksPrice = (model: Model) =>
  model.isNamedByCaller === true && !model.isFree && !priceOf(model);

/** Its calls would cost nothing on paper, and so pass any budget. Throws if no model is left. */
export function leaveOutUnpriced(exchange: Exchange, meters: readonly Meter[]): void {
  const { plan, request } = exchange;
  if (!request.operation.isBilled || !plan.some(({ model }) => lacksPrice(model))) return;
  const isCapped = meters.some(({ limit, capacity }) => limit === 'spend' && capacity !== UNCAPPED);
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
