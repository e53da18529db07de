import type { JsonObject } from '#core';
import { isObject } from '#protocol';

/** One mapping of the other gateway's file. It remembers what has been read, so that nothing is dropped in silence. */
export class Section {
  private readonly entries: JsonObject;
  private readonly taken = new Set<string>();
  private readonly children = new Map<string, Section[]>();

  constructor(
    value: unknown,
    readonly path = '',
  ) {
    this.entries = isObject(value) ? value : {};
  }

  get names(): string[] {
    return Object.keys(this.entries);
  }

  pathOf(name: string): string {
    return this.path === '' ? name : `${this.path}.${name}`;
  }

  /** The value as `read` gives it. One that it gives nothing for stays unread. */
  take<Value>(name: string, read: (value: unknown) => Value | undefined): Value | undefined {
    const given = Object.hasOwn(this.entries, name) ? this.entries[name] : undefined;
    const value = given === undefined || given === null ? undefined : read(given);
    if (value !== undefined) this.taken.add(name);
    return value;
  }

  text(name: string): string | undefined {
    return this.take(name, (value) =>
      typeof value === 'string' || typeof value === 'number' ? String(value).trim() : undefined,
    );
  }

  number(name: string): number | undefined {
    return this.take(name, (value) => {
      const number =
        typeof value === 'number'
          ? value
          : typeof value === 'string'
            ? Number(value.replaceAll('_', '') || NaN)
            : NaN;
      return number >= 0 && Number.isFinite(number) ? number : undefined;
    });
  }

  texts(name: string): string[] | undefined {
    return this.take(name, (value) => {
      const items: unknown[] = [value].flat();
      return items.every((item) => typeof item === 'string') ? items : undefined;
    });
  }

  section(name: string): Section {
    return this.sections(name)[0] ?? new Section({}, this.pathOf(name));
  }

  /** A list of mappings, or one. */
  sections(name: string): Section[] {
    const path = this.pathOf(name);
    return this.children.getOrInsertComputed(
      name,
      () =>
        this.take(name, (value) => {
          if (isObject(value)) return [new Section(value, path)];
          if (!Array.isArray(value) || !value.every(isObject)) return undefined;
          return value.map((item, index) => new Section(item, `${path}[${index}]`));
        }) ?? [],
    );
  }

  /** For a part that has been reported as a whole. */
  dismiss(): void {
    for (const name of this.names) this.taken.add(name);
    this.children.clear();
  }

  /** Paths only, since a value may be a secret. */
  *unread(): Generator<string> {
    for (const name of this.names) {
      if (!this.taken.has(name) && this.entries[name] !== null) yield this.pathOf(name);
      for (const child of this.children.get(name) ?? []) yield* child.unread();
    }
  }
}
