import { Controller, Post, Res, UseGuards, UseInterceptors } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { CacheInterceptor } from '#cache';
import { CircuitInterceptor } from '#circuit';
import { ConversationInterceptor } from '#conversation';
import type { Outcome } from '#core';
import { Failover } from '#failover';
import { RateLimitInterceptor } from '#ratelimit';
import { API_BY_PATH, routerPathOf } from './apis.js';
import { Hooks } from './hooks/hooks.service.js';
import { ExchangeGuard } from './http/exchange.guard.js';
import type { GatewayRequest } from './http/gateway-request.js';
import { StoredResponsesInterceptor } from './responses/stored-responses.interceptor.js';
import { TelemetryInterceptor } from './telemetry.interceptor.js';

/** The one path of every call to a model, whatever its API. */
@Controller()
@UseGuards(ExchangeGuard)
@UseInterceptors(
  TelemetryInterceptor,
  StoredResponsesInterceptor,
  ConversationInterceptor,
  RateLimitInterceptor,
  CacheInterceptor,
  CircuitInterceptor,
)
export class ChatController {
  constructor(
    private readonly failover: Failover,
    private readonly hooks: Hooks,
  ) {}

  /** The outcome goes back out through the interceptors. `@Res` tells Nest not to send it. */
  @Post(Array.from(API_BY_PATH.keys(), routerPathOf))
  answer(@Res() reply: FastifyReply): Promise<Outcome> {
    const { exchange, responder } = reply.request as GatewayRequest;
    return this.failover.answer(exchange, responder.stream, this.hooks.of(exchange.route).onOutput);
  }
}
