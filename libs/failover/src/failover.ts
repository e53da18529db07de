import { GatewayError, isConversation, type Exchange, type Hook, type Outcome } from '#core';
import type { Collaborators, OutputStream } from './collaborators.js';
import { FailoverLoop } from './failover-loop.js';
import { FirstRelay, TextRelay } from './relay.js';
import { resume } from './resume.js';
import type { Task } from './task.js';
import { fallbackObstacle } from './usable-fallback.js';

/** The handler behind every API: gets one whole answer from the request's models, or says why not. */
export class Failover {
  constructor(private readonly collaborators: Collaborators) {}

  /** `hooks` check the output before the caller gets it. */
  async answer(
    exchange: Exchange,
    stream: OutputStream | undefined,
    hooks: readonly Hook[],
  ): Promise<Outcome> {
    const { providers } = this.collaborators;
    const { request, routing, failover } = exchange;
    if (isConversation(request) && request.prefersOwnDialect) this.putOwnDialectFirst(exchange);
    const loop = new FailoverLoop(this.collaborators, exchange, {
      plan: routing.order,
      additionsFor: exchange.conversation.additionsFor,
      hedgeAfterMs: exchange.route.hedgeAfterMs,
      hooks,
      output: stream && outputTo(stream),
    });
    const result = await loop.run();
    const answering = result?.model ?? failover.attempts[0]?.model;
    failover.noFallback = fallbackObstacle(exchange, answering, providers);
    if (result?.answer) {
      const { answer, model, dropped, loweredCap } = result;
      if (answer.isEstimated) {
        stream?.holdBack(stream.writer.write({ type: 'usage', usage: result.usage }));
      }
      return { source: 'model', answer, model, dropped, loweredCap };
    }
    exchange.throwIfAborted();
    if (result && stream) {
      const resumed = await resume(this.collaborators, exchange, stream, hooks, result);
      return resumed ?? throwInterrupted(exchange);
    }
    const error = loop.explain();
    const answer = error.code !== 'invalid_request' && request.operation.estimate?.(request);
    if (answer) return { source: 'model', answer };
    throw error;
  }

  private putOwnDialectFirst({ request, routing }: Exchange): void {
    const { providers } = this.collaborators;
    const own = routing.order.filter(({ model }) => providers.passesThrough(request, model));
    const others = routing.order.filter((candidate) => !own.includes(candidate));
    if (own.length === 0) return;
    if (routing.firstChoice && others[0]?.model === routing.firstChoice) {
      routing.noteFallback({ model: routing.firstChoice, reason: 'unsupported' });
    }
    routing.order = [...own, ...others];
  }
}

function outputTo(stream: OutputStream): Task['output'] {
  return {
    stream,
    createRelay: (call, onFirstOutput) =>
      stream.writer.showsTextOnly
        ? new TextRelay(stream, onFirstOutput)
        : new FirstRelay(stream, call.passThrough, onFirstOutput),
  };
}

function throwInterrupted(exchange: Exchange): never {
  exchange.throwIfAborted();
  const cause = exchange.failover.attempts.findLast((attempt) => attempt.cause)?.cause ?? 'unknown';
  throw new GatewayError(
    'stream_interrupted',
    `The answer broke off and is not complete: ${cause}.`,
  );
}
