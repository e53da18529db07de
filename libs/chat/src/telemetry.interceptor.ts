import { Injectable } from '@nestjs/common';
import { Log, toGatewayError, type GatewayError, type Next } from '#core';
import { Fleet } from '#redis';
import { InFlight } from '#telemetry';
import { Hooks } from './hooks/hooks.service.js';
import type { GatewayRequest } from './http/gateway-request.js';

/** The outermost interceptor: ends the reply, runs the finalizers once, and records the request. */
@Injectable()
export class TelemetryInterceptor {
  constructor(
    private readonly inFlight: InFlight,
    private readonly hooks: Hooks,
    private readonly fleet: Fleet,
    private readonly log: Log,
  ) {}

  async intercept({ exchange, responder, headers }: GatewayRequest, next: Next): Promise<void> {
    const place = this.inFlight.add(exchange);
    let error: GatewayError | undefined;
    try {
      const outcome = await next();
      // The settlement leaves ahead of the reply, since the caller's next request may go to another replica.
      this.fleet.flush();
      responder.succeed(outcome);
    } catch (thrown) {
      error = toGatewayError(thrown, this.log);
      this.fleet.flush();
      responder.fail(error);
    }
    // The other replies that are ready go out first. A socket write between any two records would
    // push this code out of the CPU's caches each time.
    await Promise.resolve();
    exchange.finish();
    const { api, status } = responder;
    this.hooks.finish({ exchange, api: api.name, status, error, headers });
    exchange.bytes.release();
    this.inFlight.remove(place);
  }
}
