import { Injectable } from '@nestjs/common';
import type { Route } from '#config';
import { Guards, type Hook, type IncomingRequest, type TextRewrite } from '#core';

/** A route's `guards`, on every text of a request. */
@Injectable()
export class RequestGuards implements Hook {
  constructor(private readonly guards: Guards) {}

  appliesTo({ guards }: Route): boolean {
    return guards.length > 0;
  }

  async onRequest({ texts, route, caller }: IncomingRequest): Promise<TextRewrite | undefined> {
    const given = texts();
    const checked = await this.guards.check(given, route, caller);
    const changes = new Map(
      given.flatMap((text, index) =>
        checked[index] === text ? [] : [[text, checked[index]] as const],
      ),
    );
    return changes.size > 0 ? (text) => changes.get(text) ?? text : undefined;
  }
}
