import { Module } from '@nestjs/common';
import { Activity } from './activity/activity.service.js';
import { InFlight } from './in-flight.js';
import { Metrics } from './metrics.js';
import { RequestRecords } from './records/request-records.service.js';
import { RequestRecorder } from './request-recorder.js';
import { Tracing } from './tracing.js';

@Module({
  providers: [Activity, RequestRecords, InFlight, Metrics, Tracing, RequestRecorder],
  exports: [Activity, RequestRecords, InFlight, Metrics, Tracing, RequestRecorder],
})
export class TelemetryModule {}
