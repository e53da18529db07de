import {
  Catch,
  ServiceUnavailableException,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ConfigError } from '#config';
import { invalidRequest, toGatewayError } from '#core';
import { OpsContext } from './ops-context.js';

@Catch()
export class OpsErrorFilter implements ExceptionFilter {
  constructor(private readonly gateway: OpsContext) {}

  catch(thrown: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    // This is how Terminus delivers a report in which something is down.
    if (thrown instanceof ServiceUnavailableException) {
      void reply.status(thrown.getStatus()).send(thrown.getResponse());
      return;
    }
    const { status, code, message, retryAfterSeconds } =
      thrown instanceof ConfigError
        ? invalidRequest(thrown.problems.join(' '))
        : toGatewayError(thrown, this.gateway.log);
    if (retryAfterSeconds !== undefined) void reply.header('retry-after', retryAfterSeconds);
    void reply.status(status).send({ error: code, message });
  }
}
