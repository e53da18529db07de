import type { Config } from '#config';
import type {
  ChatRequest,
  Exchange,
  GatewayError,
  JsonBody,
  ModelRequest,
  Operation,
  Outcome,
} from '#core';
import type {
  CallerCodec,
  Envelope,
  RequestHeaders,
  StreamingCodec,
  StreamWriter,
} from '#protocol';

export interface Decoded {
  readonly request: ModelRequest;
  /** The simple API names these two in its body; the others use headers. */
  readonly sessionId?: string;
  readonly preferred?: string;
}

/** One of the APIs that callers speak. */
export interface Api {
  /** For metrics and logs. */
  readonly name: string;
  readonly operation: Operation;
  /** Its replies also give the request rate under header names with no suffix. */
  readonly hasPlainRateHeaders?: boolean;
  readonly hasRouteInPath?: boolean;
  /** Its requests may be multipart forms. */
  readonly takesForms?: boolean;
  /** Members of its body that name something of ours, and that no hook may rewrite. */
  readonly names?: readonly string[];
  decode(body: JsonBody, headers: RequestHeaders, config: Config, envelope: Envelope): Decoded;
  encodeOutcome(outcome: Outcome, exchange: Exchange): Buffer | string;
  encodeError(error: GatewayError, requestId: string): string;
  createWriter?(exchange: Exchange): StreamWriter;
}

export function apiOf<Request extends ModelRequest>(
  name: string,
  codec: CallerCodec<Request> & Partial<StreamingCodec<Request>>,
): Api {
  const createWriter = codec.createWriter?.bind(codec);
  // An exchange's request is the one that its own API decoded, which is what the casts rely on.
  return {
    name,
    operation: codec.operation,
    hasRouteInPath: codec.hasRouteInPath,
    decode: (body, headers, _config, envelope) => ({
      request: codec.decode(body, headers, envelope),
    }),
    encodeOutcome({ answer }, exchange) {
      const { body, usage, isEstimated } = answer;
      if (!body) return codec.encodeAnswer(answer, exchange.request as Request, isStored(exchange));
      const estimate = isEstimated && usage && codec.encodeUsage?.(usage);
      if (!estimate) return body;
      return JSON.stringify({ ...(JSON.parse(String(body)) as object), usage: estimate });
    },
    encodeError: (error, requestId) => codec.encodeError(error, requestId),
    createWriter:
      createWriter && ((exchange) => createWriter(exchange.request as Request, isStored(exchange))),
  };
}

function isStored({ route, request }: Exchange): boolean {
  return route.storeResponses && (request as Partial<ChatRequest>).references?.stores === true;
}
