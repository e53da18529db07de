import { Injectable, type CanActivate } from '@nestjs/common';
import { GatewayError } from '#core';
import { OpsContext } from '../ops-context.js';

/** For a change that must outlast a restart. */
@Injectable()
export class LastingGuard implements CanActivate {
  constructor(private readonly gateway: OpsContext) {}

  canActivate(): boolean {
    if (this.gateway.fleet.configured || this.gateway.isDev) return true;
    throw new GatewayError(
      'conflict',
      'Without Redis a restart would lose this change. Add `redis` to the config, or make the change in the file.',
    );
  }
}
