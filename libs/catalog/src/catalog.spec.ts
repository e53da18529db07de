import { readFileSync } from 'node:fs';
import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { FAMILIES } from './traits.js';
import { lookUpModel, ratesFor, tierFactor, traitsOf } from './index.js';

afterEach(() => void jest.restoreAllMocks());

describe('a listing', () => {
  it("joins the price library's figures and the data file's", () => {
    const { price, contextWindow, maxOutput } = lookUpModel('openai', 'gpt-4o');
    expect({ price, contextWindow, maxOutput }).toEqual({
      price: { input: 2.5, cachedInput: 1.25, cacheWrite: 2.5, output: 10 },
      contextWindow: 128_000,
      maxOutput: 16_384,
    });
  });

  it.each([
    ['openai', 'gpt-6.2-sol'],
    ['anthropic', 'claude-sonnet-5-6'],
    ['alibaba', 'qwen3.8-max'],
  ])("has a price and a window for %s's %s, which the shipped configs use", (seller, name) => {
    const { price, contextWindow } = lookUpModel(seller, name);
    expect(Math.min(price.input, price.output, contextWindow)).toBeGreaterThan(0);
  });

  it('gives an early snapshot no output limit of a later one', () => {
    expect(lookUpModel('openai', 'gpt-4o-2024-05-13').maxOutput).toBeUndefined();
  });

  it('charges a long prompt at its dearer rates', () => {
    const { price } = lookUpModel('anthropic', 'claude-sonnet-4-5');
    expect([200_000, 200_001].map((tokens) => ratesFor(price, tokens).input)).toEqual([3, 6]);
  });

  it('follows a price that changes on a date, without a reload', () => {
    const now = jest.spyOn(Date, 'now').mockReturnValue(Date.parse('2025-06-01'));
    const listing = lookUpModel('openai', 'o3');
    const before = listing.price.input;
    now.mockReturnValue(Date.parse('2025-07-01'));
    expect([before, listing.price.input]).toEqual([10, 2]);
  });

  it.each([
    ['https://api.deepseek.com/v1', true],
    ['https://proxy.example/https://api.deepseek.com/v1', false],
    [undefined, false],
  ])('takes the seller from the host of %s', (baseUrl, isKnown) => {
    expect(lookUpModel('openai', 'deepseek-chat', { baseUrl }).price !== undefined).toBe(isKnown);
  });

  it.each(['gpt-19-sol', 'claude-sonnet-19', 'constructor', '__proto__'])(
    'is empty for %s',
    (name) => {
      for (const seller of ['openai', 'anthropic']) {
        const { price, sources } = lookUpModel(seller, name);
        expect({ price, sources }).toEqual({ sources: [] });
      }
    },
  );
});

describe('a service tier', () => {
  const known = (seller, name) => ({ listing: lookUpModel(seller, name), traits: traitsOf(name) });

  it.each([
    ['openai', 'gpt-4o', 'fast', 1.7],
    ['azure', 'gpt-5.5', 'fast', 2.5],
    ['anthropic', 'claude-opus-4-6', 'fast', 6],
    ['anthropic', 'claude-opus-5-5', 'fast', 2],
    ['google', 'gemini-4-argon', 'flex', 0.5],
    ['google', 'gemini-3.8-flash', 'fast', 1.8],
    ['openai', 'gpt-19-sol', 'flex', 0.5],
    ['openai', 'gpt-19-sol', 'fast', 2],
    ['groq', 'llama-3.3-70b-versatile', 'flex', 1],
  ])("at %s's %s, %s, costs %d times the standard one", (seller, name, tier, factor) => {
    expect(tierFactor(tier, known(seller, name))).toBeCloseTo(factor, 9);
  });

  // https://developers.openai.com/api/docs/models/gpt-6.2-sol
  it('follows a rate that changes on a date, without a reload', () => {
    const now = jest.spyOn(Date, 'now').mockReturnValue(Date.parse('2027-02-28'));
    const model = known('openai', 'gpt-6.2-sol');
    const before = tierFactor('ultrafast', model);
    now.mockReturnValue(Date.parse('2027-03-02'));
    expect([before, tierFactor('ultrafast', model)]).toEqual([3, 6]);
  });
});

describe('traits', () => {
  it.each([
    ['gpt-4o', 'thinking', 'never'],
    ['gpt-35-turbo', 'thinking', 'never'],
    ['gpt-5', 'thinking', 'by_default'],
    ['gpt-5.1', 'thinking', 'on_request'],
    ['gpt-5-chat-latest', 'thinking', 'on_request'],
    ['gpt-5.5', 'toolsNeedResponses', undefined],
    ['gpt-5.10', 'toolsNeedResponses', true],
    ['o3-mini', 'takesStop', false],
    ['claude-3-7-sonnet-20250219', 'takesThinkingBudget', true],
    ['claude-sonnet-4-20250514', 'takesPrefill', true],
    ['claude-sonnet-4-6', 'takesPrefill', false],
    ['us.anthropic.claude-opus-4-7-v1:0', 'takesSampling', false],
    ['claude-opus-5', 'takesForcedTool', undefined],
    ['claude-opus-5-5', 'takesForcedTool', false],
  ])('of %s have %s as %s', (name, trait, value) => {
    expect(traitsOf(name)[trait]).toBe(value);
  });

  it.each([
    ['gpt-19-sol', 'gpt-6.2-sol'],
    ['claude-sonnet-19', 'claude-sonnet-5-6'],
  ])('of %s, which is newer than the catalog, are those of %s', (newer, newest) => {
    expect(traitsOf(newer)).toEqual(traitsOf(newest));
    expect(traitsOf(newer).thinking).toBeDefined();
  });

  it('of an unknown family are all unknown', () => {
    expect(traitsOf('llama3.2')).toEqual({});
  });
});

it('has a source for each entry', () => {
  const { manual, refreshed } = JSON.parse(readFileSync(new URL('models.json', import.meta.url)));
  const entries = [
    ...[manual, refreshed].flatMap(Object.values).flatMap(Object.values),
    ...FAMILIES.flatMap(({ versions }) => versions),
  ];
  expect(entries.length).toBeGreaterThan(50);
  expect(entries.filter(({ source }) => !/^https:\/\/|@\d+\./.test(source))).toEqual([]);
});
