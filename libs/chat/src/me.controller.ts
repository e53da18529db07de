import { Controller, Get, Header, Req, UseGuards } from '@nestjs/common';
import { Standings } from '#ratelimit';
import { CallerGuard, type IdentifiedRequest } from './http/caller.guard.js';
import { routesOf } from './http/routing.js';

/** What a caller may use, and how much of it is left. Asking costs none of it. */
@Controller('api/me')
@UseGuards(CallerGuard)
export class MeController {
  constructor(private readonly standings: Standings) {}

  @Get()
  @Header('cache-control', 'no-store')
  async read(@Req() { caller, config }: IdentifiedRequest): Promise<object> {
    const { key, user = null, tenant = null, tier = null } = caller;
    return {
      key: key?.name ?? null,
      user,
      tenant,
      tier,
      expiresAt: key?.expiresAt === undefined ? null : new Date(key.expiresAt).toISOString(),
      routes: routesOf(config, caller),
      ...(await this.standings.ofCaller(caller, config)),
    };
  }
}
