import { GatewayError, type ChatRequest } from '#core';

/** A request names its own features, and only these names are safe in a log line or a metric. */
const KNOWN_FEATURE = new RegExp(
  `^(${[
    'n|logprobs|logit_bias|moderation|audio|audio output|function_call|function messages',
    'max_tokens: 0|billing_policy|thread|compaction|storage_routing',
    'assistant prefill|inference_geo|container|container_upload|a forced hosted tool',
    'file|document|input_file|input_audio|video_url|allowed_tools tool choice',
    'web_search|apply_patch|shell|local_shell|computer|bash|memory|str_replace_based_edit_tool',
  ].join('|')})$`,
);

/** Thrown from anywhere in a translation; `prepareCall` turns it into its result. */
export class UnsupportedFeature extends GatewayError {
  constructor(
    feature: string,
    readonly label?: string,
  ) {
    super('unsupported', feature);
  }
}

/** `feature` is in our own fixed words. */
export function unsupported(feature: string): UnsupportedFeature {
  return new UnsupportedFeature(feature);
}

export function assertTranslatable({
  providerState,
  nativeFeatures,
  nativeTools,
}: ChatRequest): void {
  const [[feature], [tool]] = [nativeFeatures, nativeTools];
  if (providerState !== undefined) throw unsupported(providerState);
  if (feature !== undefined) {
    throw new UnsupportedFeature(
      feature,
      KNOWN_FEATURE.test(feature) ? undefined : 'unknown content',
    );
  }
  if (tool !== undefined) {
    const label = KNOWN_FEATURE.test(tool) ? undefined : 'an unknown tool';
    throw new UnsupportedFeature(`the tool ${tool.slice(0, 64)}`, label);
  }
}
