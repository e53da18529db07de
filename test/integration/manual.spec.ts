import { existsSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { Ajv } from 'ajv';
import { parse, stringify } from 'yaml';
import { configJsonSchema, parseConfig } from '#config';
import { VENDORS } from '#providers';
import { codeBlocks, readProjectFile } from '../support/index.js';

const root = new URL('../../', import.meta.url);
const filesIn = (folder, ending) =>
  readdirSync(new URL(folder, root))
    .filter((name) => name.endsWith(ending))
    .map((name) => posix.join(folder, name));
const PAGES = [...filesIn('./', '.md'), ...filesIn('docs/', '.md')];
const schema = JSON.parse(readProjectFile('config.schema.json'));
const fitsSchema = new Ajv({ strict: false }).compile(schema);

/** What a page's fragment may take for granted. */
const MINIMAL = {
  providers: { openai: { type: 'openai', apiKey: 'key' } },
  models: Object.fromEntries(
    ['gpt', 'claude', 'qwen', 'local'].map((name) => [
      name,
      { provider: 'openai', name, price: { input: 1 } },
    ]),
  ),
  routes: { default: { models: ['gpt'] } },
};

function load(config) {
  const text = stringify(config);
  const variables = [...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [
    name,
    { REDIS_URL: 'redis://redis', SLACK_WEBHOOK: 'https://hooks.example' }[name] ?? name,
  ]);
  expect(fitsSchema(config) || fitsSchema.errors).toBe(true);
  return parseConfig(text, Object.fromEntries(variables), VENDORS);
}

const overMinimal = (fragment) => ({
  ...fragment,
  ...Object.fromEntries(
    Object.entries(MINIMAL).map(([section, entries]) => [
      section,
      { ...entries, ...fragment[section] },
    ]),
  ),
});

describe('the manual', () => {
  const fragments = PAGES.flatMap((page) =>
    codeBlocks(page, 'yaml').map((text, index) => ({ page, index, text })),
  );

  it.each(fragments.filter(({ text }) => !text.startsWith('# values.yaml')))(
    'has a valid config as example $index of $page',
    ({ text }) => {
      expect(load(overMinimal(parse(text))).routes.size).toBeGreaterThan(0);
    },
  );

  it('shows the true defaults', () => {
    const shown = fragments.filter(({ text }) => text.startsWith('# The defaults'));
    expect(shown.length).toBeGreaterThan(3);
    for (const { text } of shown) expect(load(overMinimal(parse(text)))).toEqual(load(MINIMAL));
  });

  it.each(PAGES)('has no broken link in %s', (page) => {
    const slugsOf = (path) =>
      [...readProjectFile(path).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const broken = [
      ...readProjectFile(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ].filter(([, file, slug]) => {
      const path = file ? posix.join(posix.dirname(page), file) : page;
      return !existsSync(new URL(path, root)) || (slug && !slugsOf(path).includes(slug));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  it('lists each of its pages in the README', () => {
    expect(
      filesIn('docs/', '.md').filter((page) => !readProjectFile('README.md').includes(`(${page})`)),
    ).toEqual([]);
  });
});

describe('config.schema.json', () => {
  it('is up to date; `npm run schema` writes it', () => {
    expect(schema).toEqual(JSON.parse(JSON.stringify(configJsonSchema(VENDORS))));
  });

  it.each(filesIn('examples/', '.yaml'))('accepts %s, but not with a misspelt key', (path) => {
    const config = parse(readProjectFile(path));
    load(config);
    expect(fitsSchema({ ...config, timeouts: { frist: '1s' } })).toBe(false);
  });
});
