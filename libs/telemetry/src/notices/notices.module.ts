import { Global, Module } from '@nestjs/common';
import { Notices } from '#core';
import { Notifier } from './notifier.service.js';

@Global()
@Module({ providers: [{ provide: Notices, useClass: Notifier }], exports: [Notices] })
export class NoticesModule {}
