import { Controller, Get, Header, Param, Req, UseGuards } from '@nestjs/common';
import { encodeModel, encodeModelList } from '#protocol';
import { CallerGuard, type IdentifiedRequest } from './http/caller.guard.js';
import { speaksAnthropic } from './http/gateway-error.filter.js';
import { routeFor, routesOf } from './http/routing.js';

/** To a caller, its routes are the models. */
@Controller('v1/models')
@UseGuards(CallerGuard)
export class ModelsController {
  @Get()
  @Header('content-type', 'application/json')
  list(@Req() request: IdentifiedRequest): string {
    return encodeModelList([...routesOf(request.config, request.caller)], dialectOf(request));
  }

  @Get(':name')
  @Header('content-type', 'application/json')
  one(@Req() request: IdentifiedRequest, @Param('name') name: string): string {
    routeFor(request.config, request.caller, name);
    return encodeModel(name, dialectOf(request));
  }
}

function dialectOf(request: IdentifiedRequest): 'anthropic' | 'chat' {
  return speaksAnthropic(request) ? 'anthropic' : 'chat';
}
