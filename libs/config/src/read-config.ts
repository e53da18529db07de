import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { ConfigError } from './problems.js';

const LARGEST_FILE_BYTES = 8 * 2 ** 20;

const refuse = (message: string) => new ConfigError([{ path: [], message }]);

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
