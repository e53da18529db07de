import { Injectable } from '@nestjs/common';
import { StoredResponses } from '#conversation';
import type { ChatRequest, Interceptor, Next, Outcome, StoredReferences } from '#core';
import type { GatewayRequest } from '../http/gateway-request.js';

/** Recalls the stored answers that a request refers to, and stores its own before the reply ends. */
@Injectable()
export class StoredResponsesInterceptor implements Interceptor<GatewayRequest> {
  constructor(private readonly responses: StoredResponses) {}

  intercept(http: GatewayRequest, next: Next): Promise<Outcome> {
    const { request, route } = http.exchange;
    const { references } = request as Partial<ChatRequest>;
    const refers = references?.previous ?? references?.referenced[0];
    if (!references || (!route.storeResponses && refers === undefined)) return next();
    return this.around(http, references, next);
  }

  private async around(
    { exchange, responder }: GatewayRequest,
    references: StoredReferences,
    next: Next,
  ): Promise<Outcome> {
    const input = await this.responses.recall(exchange, references);
    const outcome = await next();
    await this.responses.remember(exchange, references, input, outcome, () =>
      responder.wholeReply(outcome),
    );
    return outcome;
  }
}
