import type { ConfigFile } from './file-schema.js';

/** As a model's name, it stands for the one that the caller named. */
export const ANY_NAME = '*';

/** Gives an entry to each `PROVIDER/NAME` on a route that no model is declared under. */
export function withShortModels(file: ConfigFile): ConfigFile {
  const models = { ...file.models };
  // A provider's own id may hold a slash, and so may a model's name.
  const providers = Object.keys(file.providers).sort((a, b) => b.length - a.length);
  for (const { model: id } of Object.values(file.routes).flatMap((route) => route.models.flat())) {
    const provider = providers.find((name) => id.startsWith(`${name}/`));
    const name = provider && id.slice(provider.length + 1);
    // The id goes into a header.
    if (provider && name && !Object.hasOwn(models, id) && /^[!-~]+$/.test(id)) {
      models[id] = { provider, name };
    }
  }
  return { ...file, models };
}
