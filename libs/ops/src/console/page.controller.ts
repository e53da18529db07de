import { readdirSync, readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { Controller, Get, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { GatewayError } from '#core';

const FOLDER = new URL('../../../../apps/console/public/', import.meta.url);

const CONTENT_TYPES = new Map([
  ['.html', 'text/html; charset=utf-8'],
  ['.css', 'text/css; charset=utf-8'],
  ['.js', 'text/javascript; charset=utf-8'],
  ['.svg', 'image/svg+xml'],
]);

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With no policy defined, the browser refuses to turn any string into markup.
    "require-trusted-types-for 'script'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-cache',
};

/** The console's files. They hold no data, so they need no key. */
@Controller()
export class PageController {
  /** Read once, so that no request's path ever reaches the file system. */
  private readonly files = new Map(
    readdirSync(FOLDER).map((name) => [name, readFileSync(new URL(name, FOLDER))]),
  );

  @Get()
  page(@Res() reply: FastifyReply): void {
    this.file('index.html', reply);
  }

  @Get('console/:name')
  file(@Param('name') name: string, @Res() reply: FastifyReply): void {
    const [content, type] = [this.files.get(name), CONTENT_TYPES.get(extname(name))];
    if (!content || !type) throw new GatewayError('not_found', 'The console has no such file.');
    void reply.headers(HEADERS).type(type).send(content);
  }
}
