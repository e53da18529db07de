import { Module, type DynamicModule } from '@nestjs/common';
import { ChatModule } from '#chat';
import { LiveConfig } from '#config';
import { Log } from '#core';
import { LifecycleModule } from '#ops';
import { RedisModule } from '#redis';
import { NoticesModule } from '#telemetry';

/** The root of the API port. */
@Module({ imports: [RedisModule, NoticesModule, ChatModule, LifecycleModule] })
export class GatewayModule {
  static of(config: LiveConfig, log: Log): DynamicModule {
    const providers = [
      { provide: LiveConfig, useValue: config },
      { provide: Log, useValue: log },
    ];
    return { module: GatewayModule, global: true, providers, exports: providers };
  }
}
