/** Callers can make up users, tenants and tags without end, so only so many are told apart in a day. */
export class DailyNames {
  private readonly byGroup = new Map<string, Set<string>>();
  private count = 0;

  constructor(
    private readonly most: number,
    private readonly mostOfOneGroup = most,
  ) {}

  /** Whether the name has a place, which it is given if one is left. */
  admit(name: string, group = ''): boolean {
    const names = this.byGroup.get(group);
    if (names?.has(name)) return true;
    if (this.count >= this.most || (names?.size ?? 0) >= this.mostOfOneGroup) return false;
    this.byGroup.set(group, (names ?? new Set<string>()).add(name));
    this.count++;
    return true;
  }

  clear(): void {
    this.byGroup.clear();
    this.count = 0;
  }
}
