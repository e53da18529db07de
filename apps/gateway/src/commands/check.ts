import { CATALOG_DATE, type Price } from '#catalog';
import { parseConfig, readConfigFile, thinksUnasked, type Model } from '#config';
import { VENDORS } from '#providers';
import { listenOverride, type ListenOptions } from './listen-options.js';

export async function check(options: ListenOptions & { config: string }): Promise<void> {
  const { text, variables } = await readConfigFile(options.config);
  const { models, routes } = parseConfig(text, variables, VENDORS, listenOverride(options));
  console.log(`${options.config} is valid. Models: ${models.size}. Routes: ${routes.size}.`);
  console.log(`From the catalog of ${CATALOG_DATE}, with prices in USD a million tokens:`);
  for (const model of models.values()) {
    const taken = model.isNamedByCaller
      ? 'that of the model that a caller names'
      : takenFromCatalog(model).join('; ');
    console.log(`  ${model.id}: ${taken || 'nothing'}`);
  }
}

function takenFromCatalog(model: Model): string[] {
  const { listing, traits } = model;
  const price = model.price === undefined ? listing.price : undefined;
  const window = model.contextWindow === undefined ? listing.contextWindow : undefined;
  const maxOutput = model.maxOutput === undefined ? listing.maxOutput : undefined;
  const figures = [
    price && describe(price),
    window && `contextWindow ${window}`,
    maxOutput && `maxOutput ${maxOutput}`,
  ].filter((fact) => typeof fact === 'string');
  return [
    ...figures,
    ...(model.reasoning === undefined && thinksUnasked(model) ? ['thinks unasked'] : []),
    ...(model.api === undefined && traits.toolsNeedResponses ? ['tools on Responses'] : []),
    ...(figures.length > 0 ? [`sources: ${listing.sources.join(', ')}`] : []),
  ];
}

function describe({ input, cachedInput, output, tiers = [], minute, characters }: Price): string {
  if (minute !== undefined) return `price ${minute} a minute`;
  if (characters !== undefined) return `price ${characters} a million characters`;
  const dearer = tiers.map(
    (tier) => `, or ${tier.input} and ${tier.output} above ${tier.above} tokens`,
  );
  return `price ${input} in (${cachedInput} cached) and ${output} out${dearer.join('')}`;
}
