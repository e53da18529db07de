import 'reflect-metadata';
import { expect, it } from '@jest/globals';
import { ChatController } from './chat.controller.js';

it('runs its interceptors in the order that the limits and the cache rely on', () => {
  const ran = [];
  const given = Reflect.getMetadata('design:paramtypes', ChatController).map(({ name }) => ({
    intercept(_, next) {
      ran.push(name);
      return next();
    },
    answer: () => ran.push(name),
    of: () => ({}),
  }));

  new ChatController(...given).answer({ request: { exchange: {}, responder: {} } });

  expect(ran).toEqual([
    'TelemetryInterceptor',
    'StoredResponsesInterceptor',
    'ConversationInterceptor',
    'RateLimitInterceptor',
    'CacheInterceptor',
    'CircuitInterceptor',
    'Failover',
  ]);
});
