import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Agent, errors, request } from 'undici';
import type { HttpTool } from '#config';
import { GatewayError, Guards, Log, type Exchange, type Message, type ToolCallPart } from '#core';

const MOST_CALLS_A_ROUND = 16;

/** A failure that the model is told of, so that it can correct its call or answer without the tool. */
class ToolError extends Error {}

export function toolResult(call: ToolCallPart, text: string, isError?: boolean): Message {
  return { role: 'tool', callId: call.id, parts: [{ type: 'text', text }], isError };
}

/** Runs the config's HTTP tools. A call is made once: a tool may do things, so it is never retried. */
@Injectable()
export class ToolRunner implements OnApplicationShutdown {
  /** By size limit. undici follows no redirect unless told to. */
  private readonly agents = new Map<number, Agent>();

  constructor(
    private readonly guards: Guards,
    private readonly log: Log,
  ) {}

  /** Gives a result for every call, in their order. */
  run(calls: readonly ToolCallPart[], exchange: Exchange): Promise<Message[]> {
    return Promise.all(
      calls.map((call, index) =>
        this.call(call, index, exchange).then(
          (text) => this.guarded(call, text, exchange),
          (error: unknown) => {
            if (!(error instanceof ToolError)) throw error;
            return this.guarded(call, `Error: ${error.message}`, exchange, true);
          },
        ),
      ),
    );
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(Array.from(this.agents.values(), (agent) => agent.destroy()));
  }

  private async call(call: ToolCallPart, index: number, exchange: Exchange): Promise<string> {
    if (index >= MOST_CALLS_A_ROUND) {
      throw new ToolError(`At most ${MOST_CALLS_A_ROUND} calls are run at once.`);
    }
    const tool = exchange.route.tools?.has(call.name)
      ? exchange.config.tools.get(call.name)
      : undefined;
    if (!tool) throw new ToolError('There is no such tool.');
    return this.post(tool, checkedArguments(tool, call), exchange);
  }

  /** The tool has run, so a result that is blocked does not fail the request: the model is told. */
  private async guarded(
    call: ToolCallPart,
    text: string,
    { route, caller }: Exchange,
    isError?: boolean,
  ): Promise<Message> {
    try {
      const [checked = ''] = await this.guards.check([text], route, caller);
      return toolResult(call, checked, isError);
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      return toolResult(call, `Error: The result is withheld. ${error.message}`, true);
    }
  }

  private async post(tool: HttpTool, body: string, exchange: Exchange): Promise<string> {
    const timeout = AbortSignal.timeout(tool.timeoutMs);
    let cause: string;
    try {
      const { statusCode, body: result } = await request(tool.url, {
        method: 'POST',
        headers: {
          ...exchange.labels.trace,
          ...tool.headers,
          ...identityOf(exchange),
          'content-type': 'application/json',
        },
        body,
        signal: AbortSignal.any([exchange.signal, timeout]),
        dispatcher: this.agentFor(tool),
      });
      const text = await result.text();
      if (statusCode < 300) return text.trim() === '' ? '(no output)' : text;
      // A 4xx body is the tool's answer, such as "no such order"; a 5xx page may hold its internals.
      if (statusCode >= 400 && statusCode < 500) {
        throw new ToolError(`The tool answered ${statusCode}. ${text}`);
      }
      cause = `it answered ${statusCode}`;
    } catch (error) {
      if (error instanceof ToolError) throw error;
      exchange.throwIfAborted();
      if (error instanceof errors.ResponseExceededMaxSizeError) {
        cause = `its result is over ${tool.maxResultBytes} bytes`;
      } else {
        cause = timeout.aborted
          ? `it did not answer within ${tool.timeoutMs} ms`
          : 'it could not be reached';
      }
    }
    this.log.warn({ requestId: exchange.id, tool: tool.name, cause }, 'tool failed');
    throw new ToolError(`The tool failed: ${cause}.`);
  }

  private agentFor({ maxResultBytes }: HttpTool): Agent {
    return this.agents.getOrInsertComputed(
      maxResultBytes,
      (maxResponseSize) => new Agent({ maxResponseSize, headersTimeout: 0, bodyTimeout: 0 }),
    );
  }
}

/** Serialized anew, so that the tool gets exactly what was checked, even if a key stood twice. */
function checkedArguments(tool: HttpTool, call: ToolCallPart): string {
  let problem: string | undefined;
  try {
    const value: unknown = JSON.parse(call.arguments || '{}');
    problem = tool.checkArguments(value);
    if (problem === undefined) return JSON.stringify(value);
  } catch {
    problem = 'they are not JSON';
  }
  throw new ToolError(`The arguments are not valid: ${problem}.`);
}

/** From the gateway, never from the model, so that a tool can trust it. */
function identityOf({ id, caller }: Exchange): Record<string, string> {
  const identity = {
    'x-request-id': id,
    'x-seawall-key': caller.key?.name,
    'x-user-id': caller.user,
    'x-user-tier': caller.tier,
    'x-tenant-id': caller.tenant,
  };
  const known = Object.entries(identity).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  return Object.fromEntries(known.map(([name, value]) => [name, asHeader(value)]));
}

/** Percent-encodes what a header cannot hold, and % itself so that no two ids come out alike. */
function asHeader(text: string): string {
  return text.replace(/[^\x21-\x24\x26-\x7e]+/g, (run) =>
    Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}
