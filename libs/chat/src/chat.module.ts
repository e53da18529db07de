import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { AuthModule } from '#auth';
import { CacheModule } from '#cache';
import { CircuitModule } from '#circuit';
import { ConversationModule } from '#conversation';
import { FailoverModule } from '#failover';
import { GuardsModule } from '#guards';
import { RateLimitModule } from '#ratelimit';
import { TelemetryModule } from '#telemetry';
import { ChatController } from './chat.controller.js';
import { Hooks } from './hooks/hooks.service.js';
import { BodyParser } from './http/body-parser.js';
import { CorsController } from './http/cors.controller.js';
import { GatewayErrorFilter } from './http/gateway-error.filter.js';
import { BufferShares } from './http/buffer-shares.js';
import { MeController } from './me.controller.js';
import { ModelsController } from './models.controller.js';
import { ResponsesController } from './responses/responses.controller.js';
import { StoredResponsesInterceptor } from './responses/stored-responses.interceptor.js';
import { SessionsController } from './simple-api/sessions.controller.js';
import { TelemetryInterceptor } from './telemetry.interceptor.js';

@Module({
  imports: [
    AuthModule,
    CacheModule,
    CircuitModule,
    ConversationModule.under(RateLimitModule),
    FailoverModule,
    GuardsModule,
    RateLimitModule,
    TelemetryModule,
  ],
  controllers: [
    ChatController,
    CorsController,
    MeController,
    ModelsController,
    ResponsesController,
    SessionsController,
  ],
  providers: [
    BodyParser,
    BufferShares,
    Hooks,
    StoredResponsesInterceptor,
    TelemetryInterceptor,
    GatewayErrorFilter,
    { provide: APP_FILTER, useExisting: GatewayErrorFilter },
  ],
})
export class ChatModule {}
