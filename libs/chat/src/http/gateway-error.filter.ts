import { randomUUID } from 'node:crypto';
import { Catch, NotFoundException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { GatewayError, Log, toGatewayError, type Caller } from '#core';
import { isFromGenerateClient, isFromMessagesClient } from '#protocol';
import { RequestRecorder } from '#telemetry';
import { API_BY_PATH, chatApi, generateApi, messagesApi } from '../apis.js';
import { simpleApi } from '../simple-api/simple.api.js';
import { discardBody } from './read-body.js';
import { addRetryAdvice } from './response-headers.js';
import { sendJson } from './send-json.js';

const API_BY_PREFIX = [...API_BY_PATH, ['/api/', simpleApi]] as const;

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
    const api = known ?? apiOfClient(request);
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

function apiOfClient({ headers }: FastifyRequest) {
  if (isFromGenerateClient(headers)) return generateApi;
  return isFromMessagesClient(headers) ? messagesApi : chatApi;
}
