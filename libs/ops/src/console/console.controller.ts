import { hostname } from 'node:os';
import { Body, Controller, Get, HttpCode, Param, Post, Res, UseGuards } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { AdminGuard } from '../admin/admin.guard.js';
import { parseBody } from '../admin/input.js';
import { OpsContext } from '../ops-context.js';
import { Playground, type PlaygroundReply } from './playground.service.js';
import { chainOf, type RouteChain } from './route-chain.js';
import { FAULTS, Simulation, type Fault } from './simulation.service.js';
import { readTraffic, type TrafficReading } from './traffic-reading.js';

interface Overview {
  readonly replica: string;
  readonly replicas: number;
  readonly redis: 'up' | 'down' | 'none';
  /** Callers must send a key or a token. */
  readonly needsKey: boolean;
  readonly routes: RouteChain[];
  readonly traffic: TrafficReading;
  readonly simulator: [provider: string, fault: Fault][];
}

const question = z.strictObject({
  route: z.string(),
  message: z.string(),
  key: z
    .string()
    .trim()
    .regex(/^[ -~]*$/, 'A key is one line of plain ASCII')
    .optional(),
});

const faultSwitch = z.strictObject({ fault: z.enum(FAULTS) });

/** What the console needs beyond the breakers and the usage. */
@Controller('admin')
@UseGuards(AdminGuard)
export class ConsoleController {
  constructor(
    private readonly gateway: OpsContext,
    private readonly playground: Playground,
    private readonly simulation: Simulation,
  ) {}

  @Get('overview')
  async overview(): Promise<Overview> {
    const { configured, up, replicas } = this.gateway.fleet;
    const { auth, routes } = this.gateway.config.current;
    const link = up ? 'up' : 'down';
    return {
      replica: hostname(),
      replicas,
      redis: configured ? link : 'none',
      needsKey: auth.required,
      routes: Array.from(routes.values(), chainOf),
      traffic: await readTraffic(),
      simulator: [...this.simulation.faults],
    };
  }

  @Post('playground')
  @HttpCode(200)
  ask(
    @Body() body: unknown,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<PlaygroundReply> {
    // An operator who closes the page should not go on paying for the answer.
    const left = new AbortController();
    reply.raw.once('close', () => left.abort());
    return this.playground.ask(parseBody(question, body), left.signal);
  }

  @Post('simulator/providers/:provider')
  @HttpCode(204)
  setFault(@Param('provider') provider: string, @Body() body: unknown): void {
    this.simulation.setFault(provider, parseBody(faultSwitch, body).fault);
  }

  @Post('simulator/traffic')
  @HttpCode(204)
  sendTraffic(): void {
    this.simulation.keepSending();
  }
}
