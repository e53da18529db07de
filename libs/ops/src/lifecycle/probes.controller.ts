import { Controller, Get, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Drain } from './drain.js';

@Controller('health')
export class ProbesController {
  constructor(private readonly drain: Drain) {}

  @Get('live')
  live(): { status: string } {
    return { status: 'ok' };
  }

  /** An outage of Redis or a provider hits every replica alike, and must not empty the load balancer. */
  @Get('ready')
  ready(@Res({ passthrough: true }) reply: FastifyReply): { status: string } {
    if (!this.drain.started) return { status: 'ok' };
    void reply.status(503);
    return { status: 'draining' };
  }
}
