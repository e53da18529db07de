// Each cloud's id for a model, and the way back to its maker's name.
// The ids are those in the model lists of https://www.npmjs.com/package/@earendil-works/pi-ai

/** The Claude models whose ids at a cloud have a date that their short names lack. */
const DATES = new Map([
  ['claude-haiku-4-5', '20251001'],
  ['claude-sonnet-4-5', '20250929'],
  ['claude-opus-4-5', '20251101'],
  ['claude-opus-4-1', '20250805'],
]);
const DATED = /^(.*)-(\d{8})$/;
const PROFILE = /^(?:global|us|us-gov|eu|apac|jp|au|ca)\./;

export function isClaude(name: string): boolean {
  return name.startsWith('claude-');
}

function withDate(name: string): string {
  return DATES.has(name) ? `${name}-${DATES.get(name) ?? ''}` : name;
}

/** Any name but one of Claude's is taken for Bedrock's own. Recent models are served only through a profile. */
export function bedrockIdOf(name: string, profile: string): string {
  if (!isClaude(name)) return name;
  const dated = withDate(name);
  const version = DATED.test(dated) ? '-v1:0' : name === 'claude-opus-4-6' ? '-v1' : '';
  return `${profile}.anthropic.${dated}${version}`;
}

export function vertexIdOf(name: string): string {
  return isClaude(name) ? withDate(name).replace(DATED, '$1@$2') : name.replace(/^models\//, '');
}

/** An ARN that ends in a model's or a profile's id counts as that id. */
export function nameOfBedrockId(id: string): string {
  const bare = id
    .replace(/^arn:[^/]*:(?:foundation-model|inference-profile)\//, '')
    .replace(PROFILE, '');
  return bare.replace(/^anthropic\.(claude-.*?)(?:-v\d+(?::\d+)?)?$/, '$1');
}

export function nameOfVertexId(id: string): string {
  return id.replace('@', '-');
}
