import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/** `$${` is a literal `${`. */
const REFERENCE = /\$\$\{|\$\{\s*(?:file:(?!-)([^{}]+?)|(\w+))\s*(?::-([^{}]*))?\}/g;
const LARGEST_FILE_BYTES = 2 ** 20;

type Value = { readonly text: string } | { readonly problem: string };

/** What `${NAME}` and `${file:PATH}` stand for. Each file is read once, so one config sees one value. */
export class Variables {
  /** The files that have been asked for, by absolute path. */
  readonly files = new Map<string, Value>();

  /** A relative path starts at `folder`. */
  constructor(
    private readonly env: Environment,
    private readonly folder = '.',
  ) {}

  /** A reference with no value is reported, and left empty. */
  fillIn(text: string, report?: (problem: string) => void): string {
    return text.replace(REFERENCE, (_, path?: string, name?: string, fallback?: string) => {
      if (path === undefined && name === undefined) return '${';
      const found = path === undefined ? this.variable(name ?? '') : this.file(path.trim());
      if ('text' in found) return found.text || (fallback ?? '');
      if (fallback === undefined) report?.(found.problem);
      return fallback ?? '';
    });
  }

  private variable(name: string): Value {
    const text = Object.hasOwn(this.env, name) ? this.env[name] : undefined;
    if (text !== undefined) return { text };
    return { problem: `The variable ${name} is not set. Set it, or write \${${name}:-default}.` };
  }

  private file(given: string): Value {
    return this.files.getOrInsertComputed(resolve(this.folder, given), readValue);
  }
}

function readValue(path: string): Value {
  try {
    // Reading a pipe or a device might never end.
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > LARGEST_FILE_BYTES) {
      return {
        problem: `${path} is not a file of at most 1 MB. Name the file that holds the value.`,
      };
    }
    return { text: readFileSync(path, 'utf8').trim() };
  } catch (error) {
    const { code = 'unknown' } = error as NodeJS.ErrnoException;
    return { problem: `The file ${path} cannot be read (${code}). Mount it, or fix the path.` };
  }
}
