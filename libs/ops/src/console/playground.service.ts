import { Injectable } from '@nestjs/common';
import { Agent } from 'undici';
import { GatewayError } from '#core';
import { OpsContext } from '../ops-context.js';

export interface Question {
  readonly route: string;
  readonly message: string;
  /** A caller's key or token. The admin key gives no right to call a model. */
  readonly key?: string;
}

export interface PlaygroundReply {
  readonly status: number;
  /** As `/api/chat` gave it. */
  readonly body: unknown;
  readonly attempts: number;
  readonly costUsd: number;
  readonly cached: boolean;
  readonly durationMs: number;
}

/** Calls this replica's API port as any caller would, so that keys, limits and failover all apply. */
@Injectable()
export class Playground {
  /** Its own agent uses no proxy, and leaves the deadline to the route. */
  private readonly agent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

  constructor(private readonly gateway: OpsContext) {}

  async ask({ key, ...question }: Question, signal?: AbortSignal): Promise<PlaygroundReply> {
    const startedAt = performance.now();
    try {
      const { statusCode, headers, body } = await this.agent.request({
        origin: this.gateway.apiUrl,
        path: '/api/chat',
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          ...(key && { authorization: `Bearer ${key}` }),
        },
        body: JSON.stringify(question),
        signal,
      });
      return {
        status: statusCode,
        body: await body.json(),
        attempts: Number(headers['x-seawall-attempts'] ?? 0),
        costUsd: Number(headers['x-seawall-cost'] ?? 0),
        cached: headers['x-seawall-cache'] === 'hit',
        durationMs: performance.now() - startedAt,
      };
    } catch {
      throw new GatewayError('overloaded', "This replica's API port did not answer.");
    }
  }
}
