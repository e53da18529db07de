import { setImmediate as nextPass } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import type { PatternGuard, Route, ServiceGuard } from '#config';
import { GatewayError, Guards, Log, unavailable, type Caller } from '#core';
import type { Finding } from './finders.js';
import { askService } from './guard-service.js';

/** How long a search may keep the replica from its other requests. */
const TURN_MS = 5;

@Injectable()
export class GuardRunner extends Guards {
  private readonly checks = new Counter({
    name: 'seawall_guard_checks_total',
    help: 'Checks by a guard, by what came of them.',
    labelNames: ['guard', 'result'],
  });
  /** By key: the end of its last search. A key's searches go one after another, so that many cannot add up to a stall. */
  private readonly searches = new Map<string, Promise<unknown>>();

  constructor(private readonly log: Log) {
    super();
  }

  async check(given: readonly string[], route: Route, caller: Caller): Promise<readonly string[]> {
    let texts = given;
    for (const guard of route.guards) {
      const before = texts;
      let result = 'fail';
      try {
        texts = await ('url' in guard
          ? this.ask(guard, before, route, caller)
          : this.inTurn(caller, () => search(guard, before)));
        result = texts.every((text, index) => text === before[index]) ? 'allow' : 'rewrite';
      } catch (error) {
        if (error instanceof GatewayError && error.code === 'blocked') result = 'block';
        throw error;
      } finally {
        this.checks.inc({ guard: guard.name, result });
      }
    }
    return texts;
  }

  private async ask(guard: ServiceGuard, texts: readonly string[], route: Route, caller: Caller) {
    const verdict = await askService(guard, texts, route, caller);
    switch (verdict.action) {
      case 'allow':
        return texts;
      case 'rewrite':
        return verdict.texts;
      case 'block':
        throw new GatewayError(
          'blocked',
          `The guard "${guard.name}" refuses this. ${verdict.reason ?? ''}`.trim(),
        );
      case 'fail':
        this.log.warn({ guard: guard.name, cause: verdict.cause }, 'guard failed');
        throw unavailable(`The guard "${guard.name}" could not check this: ${verdict.cause}.`);
    }
  }

  private async inTurn<Result>(
    { credentialId }: Caller,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const own = Promise.resolve(this.searches.get(credentialId)).then(work, work);
    this.searches.set(credentialId, own);
    try {
      return await own;
    } finally {
      if (this.searches.get(credentialId) === own) this.searches.delete(credentialId);
    }
  }
}

/** Shared by all searches, so that short ones in a row give way too. */
let turnEndsAt = 0;
let finders: Promise<typeof import('./finders.js')> | undefined;

async function search(
  { name, find, action }: PatternGuard,
  texts: readonly string[],
): Promise<string[]> {
  // Its libraries take a while to load, which a gateway without guards is spared.
  const { findIn, masked } = await (finders ??= import('./finders.js'));
  const results: string[] = [];
  for (const text of texts) {
    const findings: Finding[] = [];
    for (const found of findIn(text, find)) {
      if (found[0] && action === 'block') {
        throw new GatewayError(
          'blocked',
          `The guard "${name}" refuses this, since it holds a match for: ${found[0].kind}.`,
        );
      }
      for (const finding of found) findings.push(finding);
      if (performance.now() < turnEndsAt) continue;
      await nextPass();
      turnEndsAt = performance.now() + TURN_MS;
    }
    results.push(findings.length > 0 ? masked(text, findings) : text);
  }
  return results;
}
