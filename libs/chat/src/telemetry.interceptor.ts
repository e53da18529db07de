import { Injectable } from '@nestjs/common';
import { Log, toGatewayError, type GatewayError, type Next } from '#core';
import { InFlight } from '#telemetry';
import { Hooks } from './hooks/hooks.service.js';
import type { GatewayRequest } from './http/gateway-request.js';

/** The outermost interceptor: ends the reply, runs the finalizers once, and records the request. */
@Injectable()
export class TelemetryInterceptor {
  constructor(
    private readonly inFlight: InFlight,
    private readonly hooks: Hooks,
    private readonly log: Log,
  ) {}

  async intercept(request: GatewayRequest, next: Next): Promise<void> {
    const place = this.inFlight.add(request.exchange);
    let error: GatewayError | undefined;
    try {
      request.responder.succeed(await next());
    } catch (thrown) {
      error = toGatewayError(thrown, this.log);
    }
    this.conclude(request, error);
    this.inFlight.remove(place);
  }

  private conclude(
    { exchange, responder, headers }: GatewayRequest,
    error: GatewayError | undefined,
  ): void {
    if (error) responder.fail(error);
    exchange.finish();
    this.hooks.finish({
      exchange,
      api: responder.api.name,
      status: responder.status,
      error,
      headers,
    });
    exchange.bytes.release();
  }
}
