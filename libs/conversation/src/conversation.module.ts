import { Module } from '@nestjs/common';
import { Fleet } from '#redis';
import { LocalSessionStore, RedisSessionStore, SessionStore } from './memory/session.store.js';
import { Sessions } from './memory/sessions.js';
import { ToolRunner } from './tools/tool-runner.js';

@Module({
  providers: [
    Sessions,
    ToolRunner,
    {
      provide: SessionStore,
      inject: [Fleet],
      // An outage does not switch to the local store: replicas would each hold part of a conversation.
      useFactory: (fleet: Fleet) =>
        fleet.configured ? new RedisSessionStore(fleet) : new LocalSessionStore(),
    },
  ],
  exports: [Sessions, ToolRunner],
})
export class ConversationModule {}
