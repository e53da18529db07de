import type { Tool, ToolIdentity } from '#core';

interface Change {
  /** Of two changes that cover a tool, the later counts. */
  readonly order: number;
  readonly isOffered: boolean;
}

const NEVER: Change = { order: -1, isOffered: false };

/** A request's tools as they stand at its end, since later turns may add, load and withdraw them. */
export class ToolSet {
  private readonly declared = new Map<string, Tool>();
  // A change is only noted, so that many changes of many tools take no more time than reading them.
  private readonly ofTool = new Map<string, Change>();
  private readonly ofNamespace = new Map<string | undefined, Change>();
  private ofAll = NEVER;
  private changes = 0;

  get all(): Tool[] {
    return Array.from(this.declared, ([key, tool]) => {
      const own = later(this.ofTool.get(key), this.ofNamespace.get(tool.namespace));
      return later(own, this.ofAll).isOffered ? tool : { ...tool, withheld: true };
    });
  }

  has(tool: ToolIdentity): boolean {
    return this.declared.has(keyOf(tool));
  }

  /** Replaces an earlier tool of the same name. */
  declare(tool: Tool, isOffered = true): void {
    this.declared.set(keyOf(tool), tool);
    if (isOffered) this.setOffered(tool, true);
  }

  setOffered(tool: ToolIdentity, isOffered: boolean): void {
    this.ofTool.set(keyOf(tool), { order: this.changes++, isOffered });
  }

  setNamespaceOffered(namespace: string | undefined, isOffered: boolean): void {
    this.ofNamespace.set(namespace, { order: this.changes++, isOffered });
  }

  setAllOffered(isOffered: boolean): void {
    this.ofAll = { order: this.changes++, isOffered };
  }
}

function later(a = NEVER, b = NEVER): Change {
  return a.order > b.order ? a : b;
}

function keyOf({ name, namespace }: ToolIdentity): string {
  return namespace === undefined ? name : `${namespace}\0${name}`;
}
