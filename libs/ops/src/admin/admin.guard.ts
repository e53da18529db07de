import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { OpsContext } from '../ops-context.js';

@Injectable()
export class AdminGuard implements CanActivate {
  constructor(private readonly gateway: OpsContext) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const { headers, socket } = context.switchToHttp().getRequest<FastifyRequest>();
    await this.gateway.authenticator.checkAdmin(
      headers,
      socket.remoteAddress,
      this.gateway.config.current,
    );
    return true;
  }
}
