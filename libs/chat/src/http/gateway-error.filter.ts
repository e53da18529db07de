import { randomUUID } from 'node:crypto';
import { Catch, NotFoundException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { GatewayError, Log, toGatewayError, type Caller } from '#core';
import { isFromMessagesClient } from '#protocol';
import { RequestRecorder } from '#telemetry';
import { simpleApi } from '../simple-api/simple.api.js';
import {
  chatApi,
  compactionApi,
  countTokensApi,
  embeddingsApi,
  messagesApi,
  responsesApi,
  type Api,
} from './api.js';
import { discardBody } from './read-body.js';
import { addRetryAdvice } from './response-headers.js';
import { sendJson } from './send-json.js';

const API_BY_PREFIX: readonly [string, Api][] = [
  ['/api/', simpleApi],
  ['/v1/messages/count_tokens', countTokensApi],
  ['/v1/messages', messagesApi],
  ['/v1/responses/compact', compactionApi],
  ['/v1/responses', responsesApi],
  ['/v1/embeddings', embeddingsApi],
  ['/v1/chat/', chatApi],
];

/** Answers a request that was refused before it became an exchange. */
@Catch()
export class GatewayErrorFilter implements ExceptionFilter {
  /** The router's, each after its method, for a caller who asks for another. */
  readonly paths: string[] = [];

  constructor(
    private readonly recorder: RequestRecorder,
    private readonly log: Log,
  ) {}

  catch(thrown: unknown, host: ArgumentsHost): void {
    this.refuse(thrown, host.getArgByIndex(0), host.getArgByIndex(1));
  }

  refuse(
    thrown: unknown,
    request: FastifyRequest & { caller?: Caller },
    reply: FastifyReply,
  ): void {
    const response = reply.hijack().raw;
    const error =
      thrown instanceof NotFoundException ? this.noSuchPath() : toGatewayError(thrown, this.log);
    const known = API_BY_PREFIX.find(([prefix]) => request.url.startsWith(prefix))?.[1];
    const api = known ?? (isFromMessagesClient(request.headers) ? messagesApi : chatApi);
    const requestId = randomUUID();
    const headers = { 'x-request-id': requestId };
    addRetryAdvice(headers, error);
    discardBody(request.raw);
    if (response.headersSent) response.destroy();
    else sendJson(response, error.status, headers, api.encodeError(error, requestId));
    this.recorder.recordRefusal({
      id: requestId,
      api: known?.name ?? 'other',
      error,
      headers: request.headers,
      caller: request.caller,
    });
  }

  private noSuchPath(): GatewayError {
    const message = `There is no such path, or it takes another method. These exist: ${this.paths.join(', ')}.`;
    return new GatewayError('not_found', message);
  }
}
