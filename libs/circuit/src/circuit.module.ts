import { Module } from '@nestjs/common';
import { Breakers } from './breakers.js';
import { RedisBreakerStore } from './redis-breaker.store.js';

@Module({ providers: [RedisBreakerStore, Breakers], exports: [Breakers] })
export class CircuitModule {}
