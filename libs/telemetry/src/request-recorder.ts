import { Injectable } from '@nestjs/common';
import {
  Log,
  type Caller,
  type Exchange,
  type FinishedRequest,
  type GatewayError,
  type Hook,
} from '#core';
import { Activity } from './activity/activity.service.js';
import { outcomeOf } from './finished-request.js';
import { Metrics } from './metrics.js';
import { detailOf, encodeRecord, shelfOf } from './records/request-record.js';
import { RequestRecords } from './records/request-records.service.js';
import { lineOf, lineOfRefusal, type RefusedRequest, type RequestLine } from './request-line.js';
import { Tracing } from './tracing.js';

/** The owner of the records of callers who were not let in. */
const STRANGERS = '';

/** Gives each request its metrics, its one log line and, where they are on, its record and its spans. */
@Injectable()
export class RequestRecorder implements Hook {
  constructor(
    private readonly metrics: Metrics,
    private readonly tracing: Tracing,
    private readonly records: RequestRecords,
    private readonly activity: Activity,
    private readonly log: Log,
  ) {}

  onFinish(request: FinishedRequest): void {
    const { exchange, api, error } = request;
    const outcome = outcomeOf(request);
    const durationMs = performance.now() - exchange.startedAt;
    this.metrics.countRequest(exchange, api, outcome, durationMs);
    const line = lineOf(request, outcome, durationMs, this.tracing.trace(request, outcome));
    this.write(line, exchange.caller, error, exchange);
  }

  recordRefusal(request: RefusedRequest): void {
    const line = lineOfRefusal(request);
    this.metrics.countRefused(request.api, line.outcome);
    this.write(line, request.caller, request.error);
  }

  private write(
    line: RequestLine,
    caller?: Caller,
    error?: GatewayError,
    exchange?: Exchange,
  ): void {
    const json = JSON.stringify(line);
    this.log.request(json);
    if (!this.records.isOn) return;
    const owner = caller?.credentialId ?? STRANGERS;
    const detail = detailOf(caller, error, exchange);
    this.records.add(shelfOf(line), owner, encodeRecord(json, detail));
    this.activity.note(line, detail.calls);
  }
}
