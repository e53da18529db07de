import { Controller, Post, Res, UseGuards } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { CacheInterceptor } from '#cache';
import { CircuitInterceptor } from '#circuit';
import { ConversationInterceptor } from '#conversation';
import type { Interceptor, Outcome } from '#core';
import { Failover } from '#failover';
import { RateLimitInterceptor } from '#ratelimit';
import { API_BY_PATH, routerPathOf } from './apis.js';
import { Hooks } from './hooks/hooks.service.js';
import { ExchangeGuard } from './http/exchange.guard.js';
import type { GatewayRequest } from './http/gateway-request.js';
import { StoredResponsesInterceptor } from './responses/stored-responses.interceptor.js';
import { TelemetryInterceptor } from './telemetry.interceptor.js';

/**
 * The one path of every call to a model, whatever its API. It runs its interceptors itself, since
 * `@UseInterceptors` would add an eighth to a small request's CPU.
 */
@Controller()
@UseGuards(ExchangeGuard)
export class ChatController {
  /** Inside the telemetry, from the outermost inwards. */
  private readonly interceptors: readonly Interceptor<GatewayRequest>[];

  constructor(
    private readonly telemetry: TelemetryInterceptor,
    storedResponses: StoredResponsesInterceptor,
    conversation: ConversationInterceptor,
    rateLimit: RateLimitInterceptor,
    cache: CacheInterceptor,
    circuit: CircuitInterceptor,
    private readonly failover: Failover,
    private readonly hooks: Hooks,
  ) {
    this.interceptors = [storedResponses, conversation, rateLimit, cache, circuit];
  }

  /** The reply is ours to write, so Nest need keep nothing for as long as a stream lasts. */
  @Post(Array.from(API_BY_PATH.keys(), routerPathOf))
  answer(@Res() reply: FastifyReply): void {
    const request = reply.request as GatewayRequest;
    void this.telemetry.intercept(request, () => this.runFrom(0, request));
  }

  private runFrom(place: number, request: GatewayRequest): Promise<Outcome> {
    const interceptor = this.interceptors[place];
    if (interceptor) return interceptor.intercept(request, () => this.runFrom(place + 1, request));
    const { exchange, responder } = request;
    return this.failover.answer(exchange, responder.stream, this.hooks.of(exchange.route).onOutput);
  }
}
