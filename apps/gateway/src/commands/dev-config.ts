// The config of `seawall dev` when it is given none.
import type { Config, Environment } from '#config';
import { VENDORS, type Starter } from '#providers';
import type { ProviderType, Simulator } from '#simulator';

type VendorStarter = Starter & { readonly type: string };

const CHAIN: readonly VendorStarter[] = Object.entries(VENDORS)
  .flatMap(([type, { starter }]) => (starter ? { ...starter, type } : []))
  .sort((a, b) => a.position - b.position);

export const PROVIDER_VARIABLES = CHAIN.map(({ variable }) => variable);
const SIMULATED = CHAIN.filter(({ isNeverSimulated }) => !isNeverSimulated);
export const PROVIDER_TYPES = SIMULATED.map(({ type }) => type as ProviderType);

/** Undefined when the environment names no provider. */
export function configFromEnvironment(env: Environment): string | undefined {
  const chain = CHAIN.filter(({ variable }) => env[variable]?.trim());
  if (chain.length === 0) return undefined;
  return configOf(chain, ({ setting, settings, variable }) => ({
    ...settings,
    [setting]: `\${${variable}}`,
  }));
}

export function configForSimulator(simulator: Simulator): string {
  // Short timeouts, so that a provider switched to hang is soon seen to fail over.
  const timeouts = { firstToken: '3s', idle: '3s', answer: '3s' };
  return configOf(
    SIMULATED,
    ({ type }) => ({ baseUrl: simulator.baseUrl(type as ProviderType), apiKey: 'simulated' }),
    { timeouts },
  );
}

function configOf(
  chain: readonly VendorStarter[],
  accountOf: (starter: VendorStarter) => object,
  route = {},
): string {
  const routeOf = (starters: readonly Starter[]) => ({
    models: starters.map(({ modelId }) => modelId),
    ...route,
  });
  // Every client gets its route, even where its own vendor is not in the chain.
  const clientRoutes = CHAIN.flatMap((own) => {
    const ownFirst = chain.toSorted((a, b) => Number(b === own) - Number(a === own));
    return own.clientModels === undefined ? [] : [[own.clientModels, routeOf(ownFirst)] as const];
  });
  return JSON.stringify({
    providers: Object.fromEntries(
      chain.map((starter) => [starter.type, { type: starter.type, ...accountOf(starter) }]),
    ),
    models: Object.fromEntries(
      chain.map(({ modelId, type, model }) => [modelId, { provider: type, ...model }]),
    ),
    routes: { default: routeOf(chain), ...Object.fromEntries(clientRoutes) },
  });
}

/** For each vendor whose clients the config has a route for. */
export function clientSetUp({ routes }: Config, url: string, key: string): string[][] {
  return CHAIN.filter(({ clientModels = '' }) => routes.has(clientModels)).map((starter) => [
    ...(starter.clientSetUp?.(url, key) ?? []),
  ]);
}
