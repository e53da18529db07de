import { Counter } from 'prom-client';

/** One level for each label, and at the last what has been added since the last scrape. */
class Branch {
  pending?: number;
  readonly branches = new Map<string, Branch>();

  at(label: string): Branch {
    let branch = this.branches.get(label);
    if (!branch) this.branches.set(label, (branch = new Branch()));
    return branch;
  }
}

/** A counter that tells prom-client only at a scrape, since that checks and hashes the labels at each step. */
export class QuickCounter<const Names extends readonly string[]> {
  private readonly root = new Branch();
  private readonly counter: Counter;

  constructor(name: string, help: string, labelNames: Names) {
    const collect = () => this.handOver(this.root, []);
    this.counter = new Counter<string>({ name, help, labelNames, collect });
  }

  add(amount: number, ...labels: { readonly [Index in keyof Names]: string }): void {
    let branch = this.root;
    for (const label of labels) branch = branch.at(label);
    branch.pending = (branch.pending ?? 0) + amount;
  }

  private handOver(branch: Branch, labels: readonly string[]): void {
    if (branch.pending !== undefined) {
      this.counter.labels(...labels).inc(branch.pending);
      branch.pending = 0;
    }
    for (const [label, next] of branch.branches) this.handOver(next, [...labels, label]);
  }
}
