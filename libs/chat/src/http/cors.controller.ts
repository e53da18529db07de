import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { Controller, HttpCode, Options, Req, Res, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { LiveConfig, type Config } from '#config';
import { GatewayError } from '#core';

/** The longest that Chromium keeps a preflight's answer. */
const PREFLIGHT_SECONDS = 7200;

const EXPOSED = [
  'x-request-id',
  'retry-after',
  'x-should-retry',
  ...[
    'model',
    'attempts',
    'fallback-reason',
    'degraded',
    'dropped',
    'max-tokens',
    'cache',
    'cost',
  ].map((name) => `x-seawall-${name}`),
  ...['limit', 'remaining', 'reset'].flatMap((name) => [
    `x-ratelimit-${name}-requests`,
    `x-ratelimit-${name}-tokens`,
  ]),
  'x-ratelimit-limit',
  'x-ratelimit-remaining',
].join(', ');

/** Lets pages of the config's origins call the API port. Fastify's plugin would miss the replies that we write ourselves. */
@Controller()
export class CorsController implements OnModuleInit {
  constructor(
    private readonly config: LiveConfig,
    private readonly host: HttpAdapterHost,
  ) {}

  onModuleInit(): void {
    const server = this.host.httpAdapter.getHttpServer() as Server;
    const follow = ({ server: { corsOrigins } }: Config) => {
      server.off('request', this.addHeaders);
      if (corsOrigins.length > 0) server.prependListener('request', this.addHeaders);
    };
    follow(this.config.current);
    this.config.onChange(follow);
  }

  /** Each SDK sends headers of its own, so whatever it asks for is allowed. No cookie is ever read. */
  @Options('*')
  @HttpCode(204)
  preflight(
    @Req() { headers }: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): void {
    if (!this.allows(headers.origin)) {
      throw new GatewayError('forbidden', 'This origin is not among server.cors.origins.');
    }
    void reply.headers({
      'access-control-allow-methods': 'GET, POST, DELETE',
      'access-control-allow-headers': headers['access-control-request-headers'] ?? '',
      'access-control-max-age': PREFLIGHT_SECONDS,
      vary: 'Origin, Access-Control-Request-Headers',
    });
  }

  private readonly addHeaders = (
    { headers: { origin } }: IncomingMessage,
    response: ServerResponse,
  ) => {
    response.setHeader('vary', 'Origin');
    if (!this.allows(origin)) return;
    response.setHeader('access-control-allow-origin', origin);
    response.setHeader('access-control-expose-headers', EXPOSED);
  };

  private allows(origin: string | undefined): origin is string {
    const { corsOrigins } = this.config.current.server;
    return origin !== undefined && (corsOrigins.includes(origin) || corsOrigins.includes('*'));
  }
}
