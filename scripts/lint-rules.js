// The project's own ESLint rules.
import { readdirSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../', import.meta.url));
const VENDORS_FOLDER = 'libs/providers/src/vendors';

const VENDORS = readdirSync(ROOT + VENDORS_FOLDER, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

/** The catalog, and the two lists that export the vendors and the codecs. */
const NAMING_ALL = ['libs/catalog/', `${VENDORS_FOLDER}/index.ts`, 'libs/protocol/src/index.ts'];
/** A codec's folder has its vendor's name, unless it is listed here. */
const CODECS = {
  openai: ['chat', 'responses', 'embeddings'],
  groq: ['chat'],
  // Claude's dialect comes in Bedrock's frames, and Converse takes the schemas that Claude does.
  anthropic: ['anthropic', 'bedrock'],
  bedrock: ['bedrock', 'anthropic'],
};
/** The clouds that sell a vendor's models. */
const CLOUDS = { openai: ['azure'], anthropic: ['vertex'], gemini: ['vertex'] };

function mayName(vendor, path) {
  const codecs = (CODECS[vendor] ?? [vendor]).map((codec) => `libs/protocol/src/${codec}/`);
  const folders = [vendor, ...(CLOUDS[vendor] ?? [])].map((name) => `${VENDORS_FOLDER}/${name}/`);
  return [...NAMING_ALL, ...folders, ...codecs].some((start) => path.startsWith(start));
}

/** The name as a word of its own in any spelling: `openai`, `isOpenAi`, `OPENAI_KEY`, `qwen3`. */
function patternOf(vendor) {
  const [first, ...rest] = [...vendor].map((letter) => `[${letter}${letter.toUpperCase()}]`);
  const start = `(?:(?<![A-Za-z])${first}|(?<![A-Z])${vendor[0].toUpperCase()})`;
  return new RegExp(`${start}${rest.join('')}(?![a-z])`);
}

/** Comments are exempt, since a reason often has to say whose rule it is. */
const vendorNames = {
  meta: {
    messages: {
      named:
        'Only its own folder, its codec and the catalog may name {{vendor}}. Ask for a quirk or a trait.',
    },
  },
  create: (context) => ({
    Program({ tokens }) {
      const path = relative(ROOT, context.filename).replaceAll(sep, '/');
      // One vendor may build on another's folder, and may have that one's name in its address.
      const buildsOnAnother = ({ value }) =>
        path.startsWith(VENDORS_FOLDER) && /^'(?:\.\.\/|https:)/.test(value);
      for (const vendor of VENDORS.filter((name) => !mayName(name, path))) {
        const pattern = patternOf(vendor);
        for (const token of tokens) {
          if (!pattern.test(token.value) || buildsOnAnother(token)) continue;
          context.report({ loc: token.loc, messageId: 'named', data: { vendor } });
        }
      }
    },
  }),
};

export default { rules: { 'vendor-names': vendorNames } };
