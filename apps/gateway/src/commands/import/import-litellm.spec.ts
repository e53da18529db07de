import { describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { findRoute, parseConfig } from '#config';
import { VENDORS } from '#providers';
import { fromLitellm } from './import-litellm.js';

const FILE = `
model_list:
  - model_name: smart
    litellm_params: &azure
      model: azure/prod-eu
      api_base: https://eu.openai.azure.com/openai/deployments/prod-eu/chat/completions
      api_key: os.environ/AZURE_EU
      rpm: 300
      timeout: 30
    model_info: { base_model: azure/gpt-6.2-sol }
  - model_name: smart
    litellm_params: { <<: *azure, api_base: 'https://us.openai.azure.com', api_key: SECRET-1, rpm: 100 }
    model_info: { base_model: gpt-6.2-sol }
  - model_name: smart
    litellm_params: { model: gpt-6.2-sol, litellm_credential_name: main }
  - model_name: local
    litellm_params:
      model: openai/llama
      api_base: http://gpus:8000/v1?token=SECRET-2
      extra_headers: { X-Token: SECRET-3 }
      input_cost_per_token: 1e-7
      output_cost_per_token: 0.0000003
      temperature: 0.2
  - { model_name: 'anthropic/*', litellm_params: { model: 'anthropic/*' } }
  - { model_name: rank, litellm_params: { model: cohere/rerank-v3, api_key: SECRET-4 } }
credential_list:
  - { credential_name: main, credential_values: { api_key: os.environ/OPENAI_MAIN } }
router_settings:
  fallbacks: [{ smart: [anthropic/claude-sonnet-5-6, gone] }]
  model_group_alias: { gpt-4: smart }
  num_retries: 1
  redis_host: cache.internal
  redis_password: SECRET-5
  routing_strategy: latency-based-routing
litellm_settings: { default_fallbacks: [local], max_budget: 500, budget_duration: 30d, request_timeout: 900 }
general_settings: { master_key: SECRET-6, database_url: 'postgres://me:SECRET-7@db' }
environment_variables: { LANGFUSE_KEY: SECRET-8 }
`;

describe("a config from LiteLLM's", () => {
  const { yaml, notes } = fromLitellm(FILE);
  const env = Object.fromEntries(
    [...yaml.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [
      name,
      name.endsWith('BASE') ? 'http://gpus/v1' : name,
    ]),
  );
  const config = parseConfig(yaml, env, VENDORS);
  const chainOf = (name) =>
    findRoute(config, name).candidates.map(
      ({ model, group }) => `${group} ${model.provider.apiKey} ${model.name}`,
    );

  it('has its groups, fallbacks, aliases and wildcards, under the same variables', () => {
    expect(chainOf('gpt-4')).toEqual([
      '0 AZURE_EU prod-eu',
      '0 AZURE_API_KEY prod-eu',
      '0 OPENAI_MAIN gpt-6.2-sol',
      '1 ANTHROPIC_API_KEY claude-sonnet-5-6',
      '2 undefined llama',
    ]);
    expect(chainOf('anthropic/claude-opus-9')).toEqual([
      '0 ANTHROPIC_API_KEY claude-opus-9',
      '1 undefined llama',
    ]);
    expect(
      config.routes
        .get('smart')
        .candidates.slice(0, 2)
        .map(({ weight }) => weight),
    ).toEqual([1, 0.333]);
  });

  it('has its limits, timeouts and prices', () => {
    expect(parse(yaml)).toMatchObject({
      redis: { url: 'redis://cache.internal:6379', password: '${REDIS_PASSWORD}' },
      global: { spend: '500/month' },
      timeouts: { answer: '900s', total: '900s' },
      retry: { attempts: 2 },
      providers: { azure: { baseUrl: 'https://eu.openai.azure.com' } },
      models: {
        smart: {
          base: 'gpt-6.2-sol',
          limits: { requests: '300/min' },
          timeouts: { answer: '30s' },
        },
        local: { price: { input: 0.1, output: 0.3 } },
      },
    });
  });

  it('holds none of its secrets, and neither do the notes, which name all that is left out', () => {
    expect(yaml + notes.join()).not.toContain('SECRET');
    expect(
      notes.filter((note) => !note.includes('not printed')).map((note) => note.split(':')[0]),
    ).toEqual([
      'model_list[3].litellm_params',
      'model_list[5]',
      'fallbacks',
      'model_list[3].litellm_params.temperature',
      'router_settings.routing_strategy',
      'general_settings.database_url',
      'environment_variables',
    ]);
  });

  it('says what must be mended before it can start', () => {
    const file =
      'model_list: [{ model_name: a, litellm_params: { model: openai/unheard-of, max_budget: 1, budget_duration: 1d } }]';
    expect(fromLitellm(file).notes.at(-1)).toMatch(/^To mend.*no price/);
  });

  it.each([
    ['model_list: [ { api_key: SECRET', /^Line \d+ is not valid YAML\.$/],
    ['providers: {}', /no model_list/],
  ])('is not made from %s', (text, cause) => {
    expect(() => fromLitellm(text)).toThrow(cause);
  });

  it('is what `check` points to', () => {
    expect(() => parseConfig(FILE, {}, VENDORS)).toThrow('seawall import litellm');
  });
});

describe("LiteLLM's prices in units other than tokens", () => {
  it.each([
    ['audio_transcription', 'input_cost_per_second: 0.0001', { minute: 0.006 }],
    ['audio_speech', 'input_cost_per_character: 0.000015', { characters: 15 }],
    ['image_generation', 'output_cost_per_image: 0.04', { image: 0.04 }],
    ['rerank', 'input_cost_per_query: 0.002', { search: 0.002 }],
  ])('carries over that of %s', (mode, cost, price) => {
    const { yaml } = fromLitellm(
      `model_list: [{ model_name: m, litellm_params: { model: openai/own, ${cost} }, model_info: { mode: ${mode} } }]`,
    );

    expect(Object.values(parse(yaml).models).map((model) => model.price)).toEqual([price]);
  });
});
