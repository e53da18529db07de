import { Module } from '@nestjs/common';
import { AnswerStore } from './answer.store.js';
import { Flights } from './flights.js';

@Module({ providers: [AnswerStore, Flights], exports: [AnswerStore, Flights] })
export class CacheModule {}
