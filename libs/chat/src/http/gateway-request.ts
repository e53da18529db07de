import type { FastifyRequest } from 'fastify';
import type { Caller, Exchange } from '#core';
import type { Responder } from './responder.js';

/** A request that the exchange guard has admitted. */
export interface GatewayRequest extends FastifyRequest {
  caller: Caller;
  exchange: Exchange;
  responder: Responder;
}
