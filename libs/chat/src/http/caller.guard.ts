import { randomUUID } from 'node:crypto';
import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Authenticator } from '#auth';
import { LiveConfig, type Config } from '#config';
import type { Caller } from '#core';

export interface IdentifiedRequest extends FastifyRequest {
  caller: Caller;
  config: Config;
}

/** For the paths that call no model, and need only know who is asking. */
@Injectable()
export class CallerGuard implements CanActivate {
  constructor(
    private readonly liveConfig: LiveConfig,
    private readonly authenticator: Authenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.getArgByIndex<IdentifiedRequest>(0);
    request.config = this.liveConfig.current;
    request.caller = await this.authenticator.identify(
      request.headers,
      request.socket.remoteAddress,
      request.config,
    );
    context.getArgByIndex<FastifyReply>(1).header('x-request-id', randomUUID());
    return true;
  }
}
