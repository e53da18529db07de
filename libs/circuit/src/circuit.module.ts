import { Module } from '@nestjs/common';
import { Breakers } from './breakers.js';
import { CircuitInterceptor } from './circuit.interceptor.js';
import { RedisBreakerStore } from './redis-breaker.store.js';

@Module({
  providers: [RedisBreakerStore, Breakers, CircuitInterceptor],
  exports: [Breakers, CircuitInterceptor],
})
export class CircuitModule {}
