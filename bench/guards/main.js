// Counts the guards' misses and false alarms, and times them. `--show` prints each one.
import { globSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { RE2JS } from 're2js';
import { GUARDED_KINDS } from '#config';
import { findIn } from '../../dist/libs/guards/src/finders.js';
import { markdownTable } from '../support/figures.js';
import { HARMLESS, SECRETS, SETTINGS } from './samples.js';

/** Code that an agent might read, as the lockfile pins it. */
const PACKAGES = [
  'fastify',
  'undici',
  'ioredis',
  'eslint',
  'openai',
  'google-auth-library',
  'jose',
  'rxjs',
];
const SIZE = 1 << 20;

const show = process.argv.includes('--show') ? console.error : () => undefined;
const findAll = (text, find) => [...findIn(text, find)].flat();

/** A miss is any of its letters or digits that is left. */
function isMissed(kind, secret, setting) {
  const [before, value] = Array.isArray(secret) ? secret : ['', secret];
  const text = setting(before + value);
  const left = findAll(text, [kind]).reduceRight(
    (rest, { start, end }) => rest.slice(0, start) + rest.slice(end),
    text,
  );
  const plain = (words) => words.replace(/\\[nr]|[^\p{L}\d]/gu, '');
  const missed = plain(left).length > plain(setting(before)).length;
  if (missed) show('missed', kind, JSON.stringify(left.slice(0, 120)));
  return missed;
}

function alarmsIn(texts, kind) {
  const found = texts.flatMap((text) =>
    findAll(text, [kind]).map(({ start, end }) => text.slice(start, end)),
  );
  for (const text of new Set(found)) show('alarm', kind, JSON.stringify(text.slice(0, 100)));
  return found.length;
}

function msAMegabyte(texts, find) {
  const startedAt = performance.now();
  for (const text of texts) findAll(text, find);
  return (
    ((performance.now() - startedAt) * SIZE) / texts.reduce((sum, { length }) => sum + length, 0)
  );
}

const cwd = fileURLToPath(new URL('../../node_modules/', import.meta.url));
const files = globSync(`{${PACKAGES}}/**/*.{js,ts,md}`, { cwd, withFileTypes: true }).filter(
  (entry) => entry.isFile(),
);
const code = files.map(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`, 'utf8'));
const hostile = [
  'a',
  '1',
  '4111 ',
  'a@a.',
  'sk-',
  '+1 415 555 2671 ',
  'token=',
  'eyJ-',
  'DE89 ',
  '-----BEGIN PRIVATE KEY-----\n',
  `-----BEGIN PRIVATE KEY-----${' '.repeat(7000)}`,
].map((piece) => piece.repeat(SIZE / piece.length));

const rows = GUARDED_KINDS.map((kind) => {
  const tries = SECRETS[kind].flatMap((secret) =>
    SETTINGS.map((setting) => isMissed(kind, secret, setting)),
  );
  const worst = Math.max(...hostile.map((text) => msAMegabyte([text], [kind])));
  return [
    kind,
    `${tries.filter(Boolean).length} of ${tries.length}`,
    alarmsIn(HARMLESS, kind),
    alarmsIn(code, kind),
    msAMegabyte(code, [kind]),
    worst,
  ];
});
const pattern = RE2JS.compile(String.raw`(?i)\b(?:ticket|case)-\d+`);
rows.push([
  'pattern',
  '',
  '',
  '',
  msAMegabyte(code, [pattern]),
  Math.max(...hostile.map((text) => msAMegabyte([text], [pattern]))),
]);
console.log(
  `${HARMLESS.length} harmless samples; ${code.length} files, ${Math.round(code.join('').length / SIZE)} MB.\n`,
);
console.log(
  markdownTable(
    ['Kind', 'Missed', 'Alarms in samples', 'Alarms in code', 'ms a MB of code', 'At worst'],
    rows,
  ),
);
