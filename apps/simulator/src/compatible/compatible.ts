// What the servers that copy OpenAI's Chat Completions have in common.
import { chatEndpoint, type ChatStyle } from '../openai/chat.endpoint.js';
import type { ChatRequest } from '../openai/chat.request.js';
import { errorBody } from '../openai/error-body.js';
import { openai } from '../openai/openai.vendor.js';
import type { Endpoint, Vendor } from '../vendor.js';

interface Server extends ChatStyle, Partial<Pick<Vendor, 'errorBody' | 'filtered'>> {
  readonly basePath: string;
  /** Those beside Chat Completions, by their paths under the base. */
  readonly endpoints?: Readonly<Record<string, Endpoint>>;
  readonly failures?: Partial<Vendor['failures']>;
}

export function compatible(server: Server): Vendor {
  const { basePath, filtered } = server;
  const endpoints = { '/chat/completions': chatEndpoint(server), ...server.endpoints };
  return {
    basePath,
    endpoints: new Map(Object.entries(endpoints).map(([path, serve]) => [basePath + path, serve])),
    errorBody: server.errorBody ?? errorBody,
    filtered,
    failures: { ...openai.failures, ...server.failures },
  };
}

export const hasRole = ({ messages }: ChatRequest, role: string): boolean =>
  messages.some((message) => message.role === role);

export const hasPart = ({ messages }: ChatRequest, type: string): boolean =>
  messages.some(({ content }) => content?.some((part) => part.type === type));

/** The first member that is not among the `known`, which are parted by white space. */
export function unknownIn(object: object | undefined, known: string): string | undefined {
  const names = known.split(/\s+/);
  return Object.keys(object ?? {}).find((name) => !names.includes(name));
}

/** Reads a member of an object that the request's schema does not describe. */
export function memberOf(object: unknown, name: string): unknown {
  return typeof object === 'object' && object !== null ? Reflect.get(object, name) : undefined;
}
