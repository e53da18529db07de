import { Body, Controller, Get, HttpCode, Param, Post, Res, UseGuards } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { AdminGuard } from '../admin/admin.guard.js';
import { parseBody } from '../admin/input.js';
import type { Overview } from './overview.js';
import { OverviewReader } from './overview.service.js';
import { Playground } from './playground.service.js';
import { FAULTS, Simulation } from './simulation.service.js';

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

/** What the console needs beyond the documented admin API. */
@Controller('admin')
@UseGuards(AdminGuard)
export class ConsoleController {
  constructor(
    private readonly reader: OverviewReader,
    private readonly playground: Playground,
    private readonly simulation: Simulation,
  ) {}

  @Get('overview')
  overview(): Promise<Overview> {
    return this.reader.read();
  }

  /** The API's status goes in a header, or the page would take a caller's 401 for the admin key's. */
  @Post('playground')
  async ask(@Body() given: unknown, @Res() reply: FastifyReply): Promise<void> {
    // An operator who closes the page should not go on paying for the answer.
    const left = new AbortController();
    reply.raw.once('close', () => left.abort());
    const asked = { ...parseBody(question, given), stream: true };
    const { statusCode, headers, body } = await this.playground.ask(asked, left.signal);
    void reply
      .status(200)
      .headers({
        'content-type': headers['content-type'],
        'x-accel-buffering': 'no',
        'x-request-id': headers['x-request-id'],
        'x-seawall-status': statusCode,
      })
      .send(body);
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
