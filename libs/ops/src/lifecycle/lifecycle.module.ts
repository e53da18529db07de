import { Module } from '@nestjs/common';
import { TelemetryModule } from '#telemetry';
import { Drain } from './drain.js';
import { ProbesController } from './probes.controller.js';

/** The probes of the API port, and the drain that they report. */
@Module({ imports: [TelemetryModule], controllers: [ProbesController], providers: [Drain] })
export class LifecycleModule {}
