import type { AddressInfo } from 'node:net';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { GatewayErrorFilter, rewriteUrl } from '#chat';
import type { ServerSettings } from '#config';
import { invalidRequest, noteNewConnection } from '#core';

/** Room for a burst of connections while the event loop is busy. The system caps it at its own limit. */
const BACKLOG = 8192;
/** To send a request, not to get its answer. */
const REQUEST_TIMEOUT_MS = 300_000;
/** A percent-encoded session id. */
const LONGEST_PATH_PARAMETER = 4096;

const NEST_OPTIONS = { logger: false, abortOnError: false, bodyParser: false } as const;

export async function createApiApplication(
  module: DynamicModule,
  server: ServerSettings,
): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    keepAliveTimeout: server.keepAliveMs,
    requestTimeout: REQUEST_TIMEOUT_MS,
    rewriteUrl,
    // A malformed URL is refused before any of Nest runs.
    frameworkErrors: (error: Error, request: FastifyRequest, reply: FastifyReply) =>
      application.get(GatewayErrorFilter).refuse(error, request, reply),
    routerOptions: { maxParamLength: LONGEST_PATH_PARAMETER },
  });
  // The exchange guard reads the body, once it knows who sent it, and whatever type it is labelled as.
  const fastify = adapter.getInstance();
  fastify.removeAllContentTypeParsers();
  // Fastify remembers the parser only of a type that is listed by name.
  fastify.addContentTypeParser(['application/json', '*'], (_request, _body, done) => done(null));
  fastify.addHook('onRoute', ({ method, url }) => {
    if (method === 'HEAD' || method === 'OPTIONS') return;
    application.get(GatewayErrorFilter).paths.push(`${String(method)} ${url.replace('::', ':')}`);
  });
  fastify.server.on('connection', noteNewConnection);
  const application = await NestFactory.create<NestFastifyApplication>(
    module,
    adapter,
    NEST_OPTIONS,
  );
  return application;
}

export function createOpsApplication(module: DynamicModule): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    forceCloseConnections: true,
    routerOptions: { maxParamLength: LONGEST_PATH_PARAMETER },
  });
  // `curl -d` labels its body as a form.
  adapter.getInstance().removeAllContentTypeParsers();
  adapter.getInstance().addContentTypeParser('*', { parseAs: 'buffer' }, readJson);
  return NestFactory.create<NestFastifyApplication>(module, adapter, NEST_OPTIONS);
}

function readJson(_: FastifyRequest, body: Buffer): Promise<unknown> {
  const text = new TextDecoder().decode(body).trim();
  return Promise.try((): unknown => (text === '' ? undefined : JSON.parse(text))).catch(() => {
    throw invalidRequest('The body is not valid JSON.');
  });
}

/** Gives the port, and a URL by which this machine reaches it. */
export async function listen(application: NestFastifyApplication, host: string, port: number) {
  await application.listen({ host, port, backlog: BACKLOG });
  const { address, family, port: bound } = application.getHttpServer().address() as AddressInfo;
  const local =
    family === 'IPv6'
      ? `[${address === '::' ? '::1' : address}]`
      : address.replace(/^0\.0\.0\.0$/, '127.0.0.1');
  return { port: bound, url: `http://${local}:${bound}` };
}
