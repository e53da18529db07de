import { createReadStream } from 'node:fs';
import { dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ConfigError } from './problems.js';
import { Variables } from './variables.js';

const LARGEST_FILE_BYTES = 8 * 2 ** 20;

const refuse = (message: string) => new ConfigError([{ path: [], message }]);

/** A config file's text, and what its references stood for at that moment. */
export interface ConfigReading {
  readonly text: string;
  readonly variables: Variables;
}

export async function readConfigFile(path: string): Promise<ConfigReading> {
  return withVariables(await readConfigText(path), path);
}

/** Reads the files that `text` names, as they are now. */
export function withVariables(text: string, path: string): ConfigReading {
  const variables = new Variables(process.env, dirname(path));
  variables.fillIn(text);
  return { text, variables };
}

export async function readConfigText(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: LARGEST_FILE_BYTES })).catch(
    (error: unknown) => {
      const { code = 'unknown' } = error as NodeJS.ErrnoException;
      throw refuse(
        code === 'ENOENT' ? 'There is no such file.' : `The file cannot be read (${code}).`,
      );
    },
  );
  if (bytes.length > LARGEST_FILE_BYTES) {
    throw refuse('The file is over 8 MB. Is it the right one?');
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw refuse('The file is not UTF-8. Save it as UTF-8.');
  }
}
