export { InFlight } from './in-flight.js';
export { createLog } from './json-log.js';
export { LogOutput } from './log-output.js';
export { RequestRecorder } from './request-recorder.js';
export { TelemetryModule } from './telemetry.module.js';
export { NoticesModule } from './notices/notices.module.js';
export type { RequestRecord } from './records/request-record.js';
export {
  RECORD_FILTERS,
  RequestRecords,
  type FoundRecords,
} from './records/request-records.service.js';
export { SHELF_NAMES } from './records/shelves.js';
export { Activity, RATE_SECONDS, type ActivityReading } from './activity/activity.service.js';
export { latencyAt, Tallies } from './activity/tallies.js';
