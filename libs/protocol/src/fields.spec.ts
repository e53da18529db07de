// Every field of the SDKs' request types is translated, named as dropped, or skips the model.
import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { RUNS } from '../test/arbitraries.js';
import { FIELDS } from '../test/request-fields.js';
import { CALLERS, requestOf, tryCall } from '../test/kit.js';

/** The names of an interface's members in an SDK's own source. */
function membersOf(file, name) {
  const source = readFileSync(new URL(`../../../node_modules/${file}.ts`, import.meta.url), 'utf8');
  const [body] = new RegExp(`^export interface ${name}\\b[^]*?^}`, 'm').exec(source);
  return [...body.matchAll(/^ {2}(\w+)\??:/gm)].map(([, member]) => member);
}

const TARGETS = [
  ['chat', { name: 'gpt-5.4-mini' }],
  ['responses', {}],
  ['anthropic', {}],
  ['anthropic', { name: 'claude-haiku-4-5' }],
  ['qwen', {}],
  ['ollama', {}],
  ...Object.entries({
    deepseek: 'deepseek-v4-pro',
    groq: 'openai/gpt-oss-120b',
    mistral: 'mistral-medium-latest',
    openrouter: 'google/gemini-3-flash-preview',
    together: 'moonshotai/Kimi-K2.5',
    vllm: 'Qwen/Qwen3.6-27B',
    xai: 'grok-4.7',
    gemini: 'gemini-3.8-flash',
    bedrock: 'us.amazon.nova-2-lite-v1:0',
  }).map(([type, name]) => ['qwen', { type, name }]),
];

/** Sets a member by its path, in which a list stands for its first item. */
function withField(body, path, value) {
  const copy = structuredClone(body);
  const steps = path.split('.');
  const owner = steps.slice(0, -1).reduce((at, step) => [(at[step] ??= {})].flat()[0], copy);
  owner[steps.at(-1)] = value;
  return copy;
}

describe.each(CALLERS)('on %s', (caller) => {
  const { types, base, shaping, inert } = FIELDS[caller];

  it("each field of the SDK's types is listed here", () => {
    const paths = types.flatMap(([prefix, file, name]) =>
      membersOf(file, name).map((member) => prefix + member),
    );
    const listed = [...Object.keys(shaping), ...inert];
    expect(paths.length).toBeGreaterThan(30);
    expect(
      paths.filter((path) => !listed.some((name) => name === path || name.startsWith(`${path}.`))),
    ).toEqual([]);
  });

  function outcomeOf(body, [target, model]) {
    const call = tryCall(requestOf(caller, body), target, { model });
    return 'unsupported' in call
      ? undefined
      : { sent: [call.body].flat().join(''), dropped: call.dropped };
  }

  function expectHeard(path, others, target) {
    // These two take it in the URL, which is held to their SDKs' elsewhere.
    if (path === 'stream' && ['gemini', 'bedrock'].includes(target[1].type)) return;
    const without = others.reduce((body, other) => withField(body, other, shaping[other]), base);
    const before = outcomeOf(without, target);
    const after = outcomeOf(withField(without, path, shaping[path]), target);
    const isNamed = after?.dropped.some(
      (name) =>
        path.includes(name) ||
        name.includes(path.split('.').at(-1)) ||
        !before?.dropped.includes(name),
    );
    expect({
      path,
      target,
      isHeard: !after || after.sent !== before?.sent || isNamed,
    }).toMatchObject({ path, target, isHeard: true });
  }

  it('none that shapes the answer or its price is lost without a word', () => {
    for (const path of Object.keys(shaping)) {
      for (const target of TARGETS) expectHeard(path, [], target);
    }
  });

  it('nor beside any of the others', async () => {
    // A deferred tool is not offered at all.
    const paths = Object.keys(shaping).filter((path) => path !== 'tools.defer_loading');
    // Of two fields that say the same thing, only one can count.
    const topicOf = (path) =>
      /max_(completion_)?tokens|format|thinking|effort|reasoning\.summary/
        .exec(path)?.[0]
        .replace(/completion_/, '')
        .replace(/thinking|reasoning\.summary/, 'effort') ?? path;
    await fc.assert(
      fc.property(
        fc.constantFrom(...paths),
        fc.subarray(paths, { maxLength: 3 }),
        fc.constantFrom(...TARGETS),
        (path, others, target) =>
          expectHeard(
            path,
            others.filter((other) => topicOf(other) !== topicOf(path)),
            target,
          ),
      ),
      { ...RUNS, numRuns: 1500 },
    );
  });

  it("a field that no SDK has is named too, but never in the caller's own odd words", () => {
    const { dropped } = outcomeOf({ min_p: 0.1, 'a\r\nb': 1 }, ['ollama', {}]);
    expect(dropped).toEqual(['min_p', 'other fields']);
    const many = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`f${index}`, 1]));
    expect(outcomeOf(many, ['ollama', {}]).dropped).toHaveLength(25);
  });
});
