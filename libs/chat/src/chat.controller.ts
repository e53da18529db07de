import { Controller, Post, Req, UseGuards, UseInterceptors } from '@nestjs/common';
import { CacheInterceptor } from '#cache';
import { CircuitInterceptor } from '#circuit';
import { ConversationInterceptor } from '#conversation';
import type { Outcome } from '#core';
import { RateLimitInterceptor } from '#ratelimit';
import { Failover } from './failover/failover.js';
import { chatApi, countTokensApi, embeddingsApi, messagesApi, responsesApi } from './http/api.js';
import { ExchangeGuard } from './http/exchange.guard.js';
import { Speaks, type GatewayRequest } from './http/gateway-request.js';
import { simpleApi } from './simple-api/simple.api.js';
import { TelemetryInterceptor } from './telemetry.interceptor.js';

/** Every call to a model, in any API, takes this one way. */
@Controller()
@UseGuards(ExchangeGuard)
@UseInterceptors(
  TelemetryInterceptor,
  ConversationInterceptor,
  RateLimitInterceptor,
  CacheInterceptor,
  CircuitInterceptor,
)
export class ChatController {
  constructor(private readonly failover: Failover) {}

  @Post('v1/chat/completions')
  @Speaks(chatApi)
  chatCompletions(@Req() request: GatewayRequest): Promise<Outcome> {
    return this.answer(request);
  }

  @Post('v1/responses')
  @Speaks(responsesApi)
  responses(@Req() request: GatewayRequest): Promise<Outcome> {
    return this.answer(request);
  }

  @Post('v1/embeddings')
  @Speaks(embeddingsApi)
  embeddings(@Req() request: GatewayRequest): Promise<Outcome> {
    return this.answer(request);
  }

  @Post('v1/messages')
  @Speaks(messagesApi)
  messages(@Req() request: GatewayRequest): Promise<Outcome> {
    return this.answer(request);
  }

  @Post('v1/messages/count_tokens')
  @Speaks(countTokensApi)
  countTokens(@Req() request: GatewayRequest): Promise<Outcome> {
    return this.answer(request);
  }

  @Post('api/chat')
  @Speaks(simpleApi)
  simpleChat(@Req() request: GatewayRequest): Promise<Outcome> {
    return this.answer(request);
  }

  private answer({ exchange, responder }: GatewayRequest): Promise<Outcome> {
    return this.failover.answer(exchange, responder.stream);
  }
}
