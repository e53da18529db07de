import type { Config } from './config.js';
import { crossCheck } from './cross-checks.js';
import { fileSchemaOf, type ConfigFile } from './file-schema.js';
import { problemsOf } from './problems.js';
import { resolveConfig } from './resolve-config.js';
import { withShortModels } from './short-models.js';
import { Variables, type Environment } from './variables.js';
import type { Vendors } from './vendor-rules.js';
import { YamlSource } from './yaml-source.js';

/** Changes a file's settings before they are checked against each other, as command-line flags do. */
export type Override = (file: ConfigFile) => ConfigFile;

/** Throws a ConfigError that lists every mistake with its line, its key and its fix. */
export function parseConfig(
  text: string,
  env: Environment | Variables,
  vendors: Vendors,
  override?: Override,
): Config {
  const variables = env instanceof Variables ? env : new Variables(env);
  const source = new YamlSource(text);
  const values = source.values(variables);
  if (Object.hasOwn(values as object, 'model_list')) {
    const message =
      "This is LiteLLM's config. `seawall import litellm FILE` makes one for Seawall from it.";
    throw source.errorFor([{ path: ['model_list'], message }]);
  }
  const parsed = fileSchemaOf(vendors).safeParse(values);
  if (!parsed.success) throw source.errorFor(problemsOf(parsed.error.issues));
  const given = override ? override(parsed.data) : parsed.data;
  const file = withShortModels(given);
  const problems = crossCheck(file, vendors);
  if (problems.length > 0) throw source.errorFor(problems);
  return resolveConfig(file, new Set(Object.keys(given.models)), vendors);
}
