const REFERENCE = /^os\.environ\/([A-Za-z_]\w*)$/;

/** What the importer has to tell, and the variables that stand in for the file's secrets. */
export class Report {
  readonly notes: string[] = [];
  private readonly variables = new Map<string, string>();
  private readonly usedNames: Set<string>;

  /** `text` is the file's, whose own variables must not be given a second meaning. */
  constructor(text: string) {
    this.usedNames = new Set(
      Array.from(text.matchAll(/os\.environ\/(\w+)/g), ([, name = '']) => name),
    );
  }

  note(path: string, message: string): void {
    this.notes.push(`${path}: ${message}`);
  }

  /** A value that is no secret, with `os.environ/NAME` as `${NAME}`. */
  plain(value: string): string {
    const name = REFERENCE.exec(value)?.[1];
    return name === undefined ? value.split('${').join('$${') : `\${${name}}`;
  }

  /** A secret is never printed. A variable named after `wanted` takes its place. */
  secret(value: string, wanted: string, path: string): string {
    if (REFERENCE.test(value)) return this.plain(value);
    const name = this.variables.getOrInsertComputed(value, () => {
      const free = freeName(
        wanted
          .toUpperCase()
          .replace(/\W+/g, '_')
          .replace(/^(?=\d)/, '_'),
        this.usedNames,
        '_',
      );
      this.usedNames.add(free);
      this.note(path, `It may be a secret, and is not printed. Put it in the variable ${free}.`);
      return free;
    });
    return `\${${name}}`;
  }

  /** An address may hold a password, or a key in its query. */
  url(value: string, wanted: string, path: string): string {
    return /[@?]/.test(value) ? this.secret(value, wanted, path) : this.plain(value);
  }
}

export function freeName(
  wanted: string,
  taken: { has(name: string): boolean },
  separator = '-',
): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted}${separator}${count}`;
  return name;
}

/** Undefined if nothing is left, so that an empty section is not printed. */
export function compact<Entries extends object>(entries: Entries): Partial<Entries> | undefined {
  const given = Object.entries(entries).filter(([, value]) => value !== undefined);
  return given.length > 0 ? (Object.fromEntries(given) as Partial<Entries>) : undefined;
}
