import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { describe } from '@jest/globals';
import { Ajv2020 } from 'ajv/dist/2020.js';

const FOLDER = new URL('../../../shared/recordings/', import.meta.url);
const isPresent = existsSync(FOLDER);
const textOf = (path: string) => readFileSync(new URL(path, FOLDER), 'utf8');

/** Real providers' traffic: `{ type, file, request, status, headers, body }`. */
export const recordingsOf = (...types: string[]) =>
  (isPresent ? types : []).flatMap((type) =>
    readdirSync(new URL(type, FOLDER)).flatMap((file) =>
      JSON.parse(textOf(`${type}/${file}`)).map((recording: object) => ({
        type,
        file,
        ...recording,
      })),
    ),
  );

export const recordings = recordingsOf('openai', 'anthropic', 'ollama');

/** Real clients' requests: `{ file, method, url, headers, body }`. */
export const clientRecordings = (isPresent ? readdirSync(new URL('clients', FOLDER)) : []).map(
  (file) => ({
    file,
    ...JSON.parse(textOf(`clients/${file}`)),
  }),
);

export function describeRecorded(name: string, tests: () => void): void {
  (isPresent ? describe : describe.skip)(`${name} (skipped without ../shared/recordings)`, tests);
}

let ajv: Ajv2020 | undefined;

/** How a value breaks one of OpenAI's schemas; empty if it does not. */
export function schemaProblems(name: string, value: unknown): unknown[] {
  ajv ??= new Ajv2020({ strict: false, validateFormats: false }).addSchema(
    // The schemas mark optional values in OpenAPI 3.0's way, even where JSON Schema has no type.
    JSON.parse(textOf('openai-schemas.json'), (_, node) =>
      node?.nullable === true
        ? { anyOf: [{ ...node, nullable: undefined }, { type: 'null' }] }
        : node,
    ),
    'openai',
  );
  return ajv.validate(`openai#/components/schemas/${name}`, value) ? [] : [value, ajv.errors];
}
