import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { type Behaviour, parseScript } from './behaviour.js';
import { type Call, Providers, type ProviderStatus } from './provider.js';
import { PROVIDER_NAME, type ProviderType, route, vendors } from './router.js';
import { Wire } from './wire.js';

export interface SimulatorOptions {
  /** The default is any free port. */
  port?: number;
  host?: string;
}

export interface Simulator {
  readonly url: string;
  /** The `baseUrl` of the provider of this name, as the type's SDK spells it. */
  baseUrl(type: ProviderType, name?: string): string;
  /** Replaces a provider's script. When the script runs out, the provider is healthy. */
  script(name: string, script: Behaviour | Behaviour[]): void;
  /** Makes one provider healthy, or all of them. */
  heal(name?: string): void;
  /** The latest calls, oldest first. */
  calls(name: string): Call[];
  openCalls(name: string): number;
  status(name: string): ProviderStatus;
  close(): Promise<void>;
}

/** Thousands of streams may start at once. The system caps this at its own limit. */
const BACKLOG = 8192;

export async function startSimulator({
  port = 0,
  host = '127.0.0.1',
}: SimulatorOptions = {}): Promise<Simulator> {
  const providers = new Providers();
  // Idle connections are left to the client to close, so that no call races with a timeout here.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const wire = new Wire(response);
    route(providers, request, wire)
      .then((reply) => {
        if (reply) wire.json(...reply);
      })
      .catch((error: unknown) => {
        if (response.headersSent) response.destroy();
        else wire.json(500, { error: `The simulator failed: ${String(error)}` });
      });
  });
  await once(server.listen({ port, host, backlog: BACKLOG }), 'listening');
  const url = `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;

  return {
    url,
    baseUrl(type, name = type) {
      if (!PROVIDER_NAME.test(name)) {
        throw new TypeError(`"${name}" cannot name a provider: use letters, digits, _, . and -.`);
      }
      return `${url}/${name}/${type}${vendors[type].basePath}`;
    },
    script: (name, script) => providers.named(name).follow(parseScript(script)),
    heal: (name) => providers.heal(name),
    calls: (name) => providers.named(name).calls,
    openCalls: (name) => providers.named(name).status.open,
    status: (name) => providers.named(name).status,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
