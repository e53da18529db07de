import { Controller, Get, Header, Param, Req, UseGuards } from '@nestjs/common';
import {
  chatModelList,
  generateModelList,
  isFromGenerateClient,
  isFromMessagesClient,
  messagesModelList,
  type ModelListCodec,
} from '#protocol';
import { CallerGuard, type IdentifiedRequest } from './http/caller.guard.js';
import { namesFor, routeFor } from './http/routing.js';

/** Lists the routes that a caller may use, since it names those as models. */
@Controller(['v1/models', 'v1beta/models'])
@UseGuards(CallerGuard)
export class ModelsController {
  @Get()
  @Header('content-type', 'application/json')
  list(@Req() request: IdentifiedRequest): string {
    return codecFor(request).encodeAll(namesFor(request.config, request.caller));
  }

  @Get(':name')
  @Header('content-type', 'application/json')
  one(@Req() request: IdentifiedRequest, @Param('name') name: string): string {
    routeFor(request.config, request.caller, name);
    return codecFor(request).encodeOne(name);
  }
}

function codecFor({ url, headers }: IdentifiedRequest): ModelListCodec {
  if (url.startsWith('/v1beta/') || isFromGenerateClient(headers)) return generateModelList;
  return isFromMessagesClient(headers) ? messagesModelList : chatModelList;
}
