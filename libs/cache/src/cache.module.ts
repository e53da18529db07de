import { Module } from '@nestjs/common';
import { AnswerStore } from './answer.store.js';
import { CacheInterceptor } from './cache.interceptor.js';
import { SingleFlight } from './single-flight.js';

@Module({ providers: [AnswerStore, CacheInterceptor, SingleFlight], exports: [CacheInterceptor] })
export class CacheModule {}
