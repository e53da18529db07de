import { Global, Module } from '@nestjs/common';
import { Guards } from '#core';
import { GuardRunner } from './guard-runner.service.js';

@Global()
@Module({ providers: [{ provide: Guards, useClass: GuardRunner }], exports: [Guards] })
export class GuardsModule {}
