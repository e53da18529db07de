// `model_list`: https://docs.litellm.ai/docs/proxy/configs
import { budgetOf, retryOf, timeoutsOf } from './litellm-settings.js';
import { Providers, splitModel } from './litellm-providers.js';
import { compact, freeName, type Report } from './report.js';
import type { Section } from './section.js';

/** A model in one of LiteLLM's model groups. */
export interface Deployment {
  readonly group: string;
  /** What a route calls it. */
  readonly model: string;
  readonly provider: string;
  readonly weight?: number;
  readonly order: number;
}

const SERVED_MODES = [
  ...['chat', 'responses', 'completion', 'embedding', 'moderation', 'rerank'],
  ...['audio_speech', 'audio_transcription', 'image_generation', 'image_edit'],
];

export class Deployments {
  readonly all: Deployment[] = [];
  readonly providers: Providers;
  /** Only those that need settings of their own. */
  readonly models = new Map<string, object>();

  constructor(
    private readonly file: Section,
    private readonly report: Report,
  ) {
    this.providers = new Providers(report);
    const isWildcard = (entry: Section) =>
      Number(entry.text('model_name')?.includes('/*') ?? false);
    // A wildcard's prefix has to be its provider's id, so it gets the first choice of those.
    for (const entry of file
      .sections('model_list')
      .toSorted((a, b) => isWildcard(b) - isWildcard(a))) {
      const problem = this.add(entry);
      if (problem === undefined) continue;
      report.note(
        entry.path,
        `The model "${entry.text('model_name') ?? ''}" is left out: ${problem}.`,
      );
      entry.dismiss();
    }
  }

  /** Gives the reason if it cannot be carried over. */
  private add(entry: Section): string | undefined {
    const [params, info] = [entry.section('litellm_params'), entry.section('model_info')];
    const [group, given] = [entry.text('model_name'), params.text('model')];
    if (!group || !given) return 'it lacks a model_name or a model';
    const split = splitModel(given, params.text('custom_llm_provider'));
    if (!split) return "Seawall has no provider for its model's prefix";
    const mode = info.text('mode') ?? 'chat';
    if (!SERVED_MODES.includes(mode)) return 'Seawall does not serve its mode';

    const provider = this.providers.idOf(split.prefix, params, this.credentialsOf(params));
    const isWildcard = split.name.includes('*');
    if (isWildcard && ![split.name, `${provider}/${split.name}`].includes(group)) {
      return "a wildcard can pass on only the caller's own name, less its provider's id";
    }
    const name = isWildcard ? '*' : this.report.plain(split.name);
    const [rpm, tpm] = ['rpm', 'tpm'].map((limit) => params.number(limit) ?? entry.number(limit));
    const settings = settingsOf(params, info, rpm, tpm);
    const short = `${provider}/${name}`;
    const isTaken = this.all.some((other) => other.group === group && other.model === short);
    const needsEntry = settings !== undefined || isTaken || !/^[\w.:/@*+-]+$/.test(short);
    const model = needsEntry ? this.declare(group, { provider, name, ...settings }) : short;
    // LiteLLM shares the load by whichever of these is given.
    const weight = params.number('weight') ?? rpm ?? tpm;
    this.all.push({ group, model, provider, weight, order: params.number('order') ?? Infinity });
    return undefined;
  }

  private declare(group: string, entry: object): string {
    const id = freeName(
      group
        .replace(/[^\w.:-]+/g, '-')
        .replace(/^[\W_]+|-$/g, '')
        .slice(0, 100) || 'any',
      this.models,
    );
    this.models.set(id, entry);
    return id;
  }

  private credentialsOf(params: Section): Section | undefined {
    const name = params.text('litellm_credential_name');
    if (name === undefined) return undefined;
    const found = this.file
      .sections('credential_list')
      .find((entry) => entry.text('credential_name') === name);
    if (!found) {
      this.report.note(
        params.pathOf('litellm_credential_name'),
        'The file has no such credentials. Add the key by hand.',
      );
    }
    return found?.section('credential_values');
  }
}

function settingsOf(
  params: Section,
  info: Section,
  rpm?: number,
  tpm?: number,
): object | undefined {
  const times = (count: number, name: string) => {
    const [own, listed] = [params.number(name), info.number(name)];
    const each = own ?? listed;
    return each === undefined ? undefined : Number((each * count).toPrecision(10));
  };
  const perMillion = (name: string) => times(1e6, name);
  const input = perMillion('input_cost_per_token');
  return compact({
    base: (params.text('base_model') ?? info.text('base_model'))?.replace(/^[a-z_]+\//, ''),
    price: compact({
      ...(input !== undefined && {
        input,
        cachedInput: perMillion('cache_read_input_token_cost'),
        cacheWrite: perMillion('cache_creation_input_token_cost'),
        output: perMillion('output_cost_per_token'),
      }),
      // LiteLLM also has a price by the second for the time that a chat takes.
      minute:
        info.text('mode') === 'audio_transcription'
          ? times(60, 'input_cost_per_second')
          : undefined,
      characters:
        info.text('mode') === 'audio_speech' ? perMillion('input_cost_per_character') : undefined,
      image: times(1, 'output_cost_per_image'),
      search: times(1, 'input_cost_per_query'),
    }),
    contextWindow: info.number('max_input_tokens'),
    maxOutput: info.number('max_output_tokens'),
    limits: compact({
      requests: rpm ? `${rpm}/min` : undefined,
      tokens: tpm ? `${tpm}/min` : undefined,
      concurrency: params.number('max_parallel_requests'),
      spend: budgetOf(params),
    }),
    timeouts: timeoutsOf(params.number('timeout'), params.number('stream_timeout')),
    retry: retryOf(params.number('num_retries')),
  });
}
