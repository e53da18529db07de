import { Injectable } from '@nestjs/common';
import { Agent, type Dispatcher } from 'undici';
import { GatewayError } from '#core';
import { OpsContext } from '../ops-context.js';

export interface Question {
  readonly route: string;
  readonly message: string;
  readonly stream?: boolean;
  /** A caller's key or token. The admin key gives no right to call a model. */
  readonly key?: string;
}

/** Calls this replica's API port as any caller would, so that keys, limits and failover all apply. */
@Injectable()
export class Playground {
  /** Its own agent uses no proxy, and leaves the deadline to the route. */
  private readonly agent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

  constructor(private readonly gateway: OpsContext) {}

  async ask(
    { key, ...question }: Question,
    signal?: AbortSignal,
  ): Promise<Dispatcher.ResponseData> {
    try {
      return await this.agent.request({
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
    } catch {
      throw new GatewayError('overloaded', "This replica's API port did not answer.");
    }
  }
}
