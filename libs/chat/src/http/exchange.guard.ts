import { randomUUID } from 'node:crypto';
import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Authenticator } from '#auth';
import { LiveConfig, parseDurationMs, type Route } from '#config';
import { checkSessionId } from '#conversation';
import { Exchange, invalidRequest, labelsOf, RequestBytes, type JsonBody } from '#core';
import { isForm, rewriteTexts, spliceBody, textsIn, type RequestHeaders } from '#protocol';
import { API_BY_PATH, routerPathOf } from '../apis.js';
import { Hooks } from '../hooks/hooks.service.js';
import { BodyParser } from './body-parser.js';
import type { GatewayRequest } from './gateway-request.js';
import { envelopeOf } from './other-paths.js';
import { readBody } from './read-body.js';
import { BufferShares } from './buffer-shares.js';
import { Responder } from './responder.js';
import { preferredModel, routeFor } from './routing.js';

const API_BY_ROUTER_PATH = new Map(
  API_BY_PATH.entries().map(([path, api]) => [routerPathOf(path), api]),
);

/** Authenticates and decodes a request. Whatever it refuses has reached no provider and cost no quota. */
@Injectable()
export class ExchangeGuard implements CanActivate {
  constructor(
    private readonly liveConfig: LiveConfig,
    private readonly authenticator: Authenticator,
    private readonly bufferShares: BufferShares,
    private readonly parser: BodyParser,
    private readonly hooks: Hooks,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const http = context.getArgByIndex<GatewayRequest>(0);
    const reply = context.getArgByIndex<FastifyReply>(1);
    const api = API_BY_ROUTER_PATH.get(http.routeOptions.url ?? '');
    if (!api) return false;
    const config = this.liveConfig.current;
    const { headers, socket } = http.raw;

    const identified = this.authenticator.identify(headers, socket.remoteAddress, config);
    const caller = identified instanceof Promise ? await identified : identified;
    http.caller = caller;
    const bufferShare = this.bufferShares.shareFor(caller, config, reply.raw);
    let bytes = new RequestBytes();
    let envelope = envelopeOf(http.raw);
    const decode = (body: JsonBody) => {
      bufferShare.takeOrThrow(body.parsedBytes);
      return api.decode(body, headers, config, envelope);
    };
    const replaceWith = (json: Buffer) => {
      bytes.release();
      bytes = RequestBytes.of(json);
      return this.parser.parse(api.operation, bytes, caller);
    };
    try {
      const maxBytes = config.server.maxBodyBytes;
      await readBody(http.raw, bytes, maxBytes, bufferShare);
      const encoding = header(headers, 'content-encoding')?.toLowerCase() ?? 'identity';
      if (encoding !== 'identity') {
        bytes = await this.parser.decompress(bytes, encoding, { caller, bufferShare, maxBytes });
      }
      const type = headers['content-type'];
      if (api.takesForms && isForm(type)) {
        const { fields, upload } = await this.parser.readForm(bytes, type, caller);
        [bytes, envelope] = [fields, { ...envelope, upload }];
        bufferShare.takeOrThrow(fields.length);
      }
      const parsed = this.parser.parse(api.operation, bytes, caller);
      let body = parsed instanceof Promise ? await parsed : parsed;
      const model = api.hasRouteInPath ? undefined : envelope.route;
      if (model !== undefined && model !== body.value.model) {
        body = await replaceWith(Buffer.concat([spliceBody(body, { model })].flat()));
      }
      let decoded = decode(body);
      const route = routeFor(config, caller, decoded.request.route);
      for (const hook of this.hooks.of(route).onRequest) {
        const texts = () => textsIn(bytes.bytes, api.names);
        const rewrite = await hook.onRequest?.({ request: decoded.request, route, caller, texts });
        const rewritten = rewrite && rewriteTexts(bytes.bytes, rewrite, api.names);
        // Decoded anew, so that no later step can read the text from before the rewrite.
        if (rewritten) decoded = decode(await replaceWith(rewritten));
      }

      const { request } = decoded;
      const preferredId = decoded.preferred ?? header(headers, 'x-seawall-prefer');
      const preferred = preferredId === undefined ? undefined : preferredModel(route, preferredId);
      const sessionId = decoded.sessionId ?? header(headers, 'x-seawall-session');
      if (sessionId !== undefined) checkSessionId(sessionId);

      const exchange = new Exchange({
        id: randomUUID(),
        config,
        caller,
        route,
        request,
        bytes: envelope.upload?.source ?? bytes,
        bufferShare,
        plan: request.operation.planFor(request, route, preferred),
        preferred,
        sessionId,
        labels: labelsOf(headers),
        startedAt: performance.now(),
        totalMs: totalMsOf(route, header(headers, 'x-seawall-timeout')),
      });
      http.exchange = exchange;
      http.responder = new Responder(reply.hijack().raw, api, exchange);
      return true;
    } catch (error) {
      bytes.release();
      envelope.upload?.source.release();
      throw error;
    }
  }
}

function header(headers: RequestHeaders, name: string): string | undefined {
  const value = headers[name];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function totalMsOf(route: Route, asked: string | undefined): number {
  if (asked === undefined) return route.totalMs;
  const askedMs = parseDurationMs(asked);
  if (!askedMs) {
    throw invalidRequest('x-seawall-timeout takes a duration with its unit, such as 5s or 800ms.');
  }
  return Math.min(askedMs, route.totalMs);
}
