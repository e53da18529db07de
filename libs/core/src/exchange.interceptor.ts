import type { Exchange } from './exchange.js';
import type { Outcome } from './outcome.js';

/** Runs the rest of the chain. Its promise spans the whole relay of a stream. */
export type Next = () => Promise<Outcome>;

export interface Admitted {
  readonly exchange: Exchange;
}

/** One step on a request's way to a model. */
export interface Interceptor<Request extends Admitted = Admitted> {
  intercept(request: Request, next: Next): Promise<Outcome>;
}

/** One that only some requests need. The others pay for no promise of its own. */
export abstract class ExchangeInterceptor implements Interceptor {
  intercept({ exchange }: Admitted, next: Next): Promise<Outcome> {
    return this.appliesTo(exchange) ? this.around(exchange, next) : next();
  }

  protected abstract appliesTo(exchange: Exchange): boolean;

  protected abstract around(exchange: Exchange, next: Next): Promise<Outcome>;
}
