import {
  Module,
  type Abstract,
  type DynamicModule,
  type Provider,
  type Type,
} from '@nestjs/common';
import { BulkTransfers, Fleet, Keys, StorageShares } from '#redis';
import { ConversationInterceptor } from './conversation.interceptor.js';
import { LocalSessionStore } from './memory/local-session.store.js';
import { RedisSessionStore } from './memory/redis-session.store.js';
import { SessionStore } from './memory/session.store.js';
import { Sessions } from './memory/sessions.js';
import { LocalResponseStore } from './responses/local-response.store.js';
import { RedisResponseStore } from './responses/redis-response.store.js';
import { ResponseStore } from './responses/response.store.js';
import { StoredResponses } from './responses/stored-responses.js';
import { ToolRunner } from './tools/tool-runner.js';

type RedisParts = [Fleet, Keys, StorageShares, BulkTransfers];

/** An outage does not switch to the local store: replicas would each hold part of a conversation. */
function storeProvider<Store>(
  provide: Abstract<Store>,
  InRedis: new (...parts: RedisParts) => Store,
  Local: new () => Store,
): Provider {
  return {
    provide,
    inject: [Fleet, Keys, StorageShares, BulkTransfers],
    useFactory: (...parts: RedisParts) =>
      parts[0].configured ? new InRedis(...parts) : new Local(),
  };
}

@Module({
  providers: [
    ConversationInterceptor,
    Sessions,
    StoredResponses,
    ToolRunner,
    storeProvider(SessionStore, RedisSessionStore, LocalSessionStore),
    storeProvider(ResponseStore, RedisResponseStore, LocalResponseStore),
  ],
  exports: [ConversationInterceptor, Sessions, StoredResponses],
})
export class ConversationModule {
  /** `limits` is the module that provides the `LimitCheck`. */
  static under(limits: Type): DynamicModule {
    return { module: ConversationModule, imports: [limits] };
  }
}
