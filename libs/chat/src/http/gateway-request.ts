import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import type { Caller, Exchange } from '#core';
import type { Api } from './api.js';
import type { Responder } from './responder.js';

/** Names the API that a handler's callers speak. */
export const Speaks = Reflector.createDecorator<Api>();

/** A request that the exchange guard has admitted. */
export interface GatewayRequest extends FastifyRequest {
  caller: Caller;
  exchange: Exchange;
  responder: Responder;
}
