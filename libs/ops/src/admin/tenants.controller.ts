import {
  Body,
  Controller,
  Delete,
  Get,
  HttpCode,
  Ip,
  Param,
  Put,
  Query,
  UseGuards,
} from '@nestjs/common';
import { checkTenantLimits, readLimits, readName, spellLimits, tenantNamed } from '#config';
import { GatewayError, type JsonObject } from '#core';
import { OpsContext } from '../ops-context.js';
import { AdminGuard } from './admin.guard.js';
import { objectBody, pageOf } from './input.js';
import { LastingGuard } from './lasting.guard.js';

@Controller('admin/tenants')
@UseGuards(AdminGuard)
export class TenantsController {
  constructor(private readonly gateway: OpsContext) {}

  @Get()
  async all(@Query() query: JsonObject): Promise<object> {
    const { page, total, next } = pageOf([...this.gateway.config.current.tenants.keys()], query);
    return { tenants: await this.describe(page), total, next };
  }

  @Get(':name')
  async one(@Param('name') name: string): Promise<object> {
    const [view] = await this.describe([tenantNamed(name, this.gateway.config.current)]);
    if (!view) throw noSuchTenant();
    return view;
  }

  @Put(':name')
  @UseGuards(LastingGuard)
  async put(
    @Param('name') given: string,
    @Body() body: unknown,
    @Ip() from: string,
  ): Promise<object> {
    const { registry, config, audit } = this.gateway;
    const limits = limitsIn(objectBody(body));
    const { name } = await registry.change(() => {
      checkTenantLimits(readLimits(limits), config.current);
      const name = this.storedName(given) ?? tenantNamed(readName(given), config.current);
      return { kind: 'tenant', name, limits } as const;
    });
    await audit.add({ action: 'tenant.set', name, from, changes: limits });
    return this.one(name);
  }

  /** The file's limits, if it has any for this tenant, then apply again. */
  @Delete(':name')
  @HttpCode(204)
  @UseGuards(LastingGuard)
  async delete(@Param('name') given: string, @Ip() from: string): Promise<void> {
    const { registry, config, audit } = this.gateway;
    const { name } = await registry.change(() => {
      const name = this.storedName(given);
      if (name !== undefined) return { kind: 'tenant', name, limits: null } as const;
      if (!config.file.tenants.has(tenantNamed(given, config.file))) throw noSuchTenant();
      throw new GatewayError(
        'conflict',
        'This tenant comes from the config file. Remove it there.',
      );
    });
    await audit.add({ action: 'tenant.delete', name, from });
  }

  /** The file may have come to spell it otherwise. */
  private storedName(given: string): string | undefined {
    const { registry, config } = this.gateway;
    const listed = tenantNamed(given.trim(), config.current);
    return registry.copy.tenants.keys().find((name) => tenantNamed(name, config.file) === listed);
  }

  private async describe(names: readonly string[]): Promise<object[]> {
    const { config, registry, standings } = this.gateway;
    const { current, file } = config;
    const stored = new Set(registry.copy.tenants.keys().map((name) => tenantNamed(name, file)));
    const standing = await standings.ofTenants(names, current);
    return names.flatMap((name, index) => {
      const limits = current.tenants.get(name);
      const source = stored.has(name) ? 'stored' : 'file';
      return limits
        ? { name, source, limits: spellLimits(limits), budgets: standing[index]?.budgets }
        : [];
    });
  }
}

/** The file has a tenant's limits right under its name. Under `limits` is how they are shown, and how a key has them. */
function limitsIn(body: JsonObject): JsonObject {
  const { limits, ...rest } = body;
  return limits !== undefined && Object.keys(rest).length === 0 ? objectBody(limits) : body;
}

function noSuchTenant(): GatewayError {
  return new GatewayError('not_found', 'There is no tenant of this name.');
}
