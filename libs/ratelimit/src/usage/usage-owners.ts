import type { Model } from '#config';
import type { Exchange } from '#core';
import { DailyNames } from '../daily-names.js';
import { hasDetail, nameOf, OTHER, withOtherDetail, type UsageOwner } from './usage-rows.js';

const MOST_UNLISTED_TENANTS = 200;
const MOST_TAG_SETS = 10_000;
const MOST_TAG_SETS_OF_A_KEY = 200;
/** Rows with a user or tags. Callers without a key count as one. */
export const MOST_DETAIL_ROWS = 20_000;
export const MOST_DETAIL_ROWS_OF_A_KEY = 5000;

/** Says whose usage a call is. Past a day's bounds a name becomes `(other)`, so every sum stays exact. */
export class UsageOwners {
  private readonly tenants = new DailyNames(MOST_UNLISTED_TENANTS);
  /** Bounded first, so that a tag for each request does not use up the rows of a key's users. */
  private readonly tagSets = new DailyNames(MOST_TAG_SETS, MOST_TAG_SETS_OF_A_KEY);
  private readonly rows = new DailyNames(MOST_DETAIL_ROWS, MOST_DETAIL_ROWS_OF_A_KEY);

  of(exchange: Exchange, model: Model): { owner: UsageOwner; name: string } {
    const { key, user = null } = exchange.caller;
    const owner = {
      model: model.id,
      key: key?.name ?? null,
      tenant: this.tenantOf(exchange),
      user,
      tags: this.tagsOf(exchange),
    };
    const name = nameOf(owner);
    if (!hasDetail(owner) || this.rows.admit(name, key?.name)) return { owner, name };
    const other = withOtherDetail(owner);
    return { owner: other, name: nameOf(other) };
  }

  startDay(): void {
    for (const names of [this.tenants, this.tagSets, this.rows]) names.clear();
  }

  private tenantOf({ caller: { tenant, key }, config }: Exchange): string | null {
    if (tenant === undefined) return null;
    const isListed = tenant === key?.tenant || config.tenants.has(tenant);
    return isListed || this.tenants.admit(tenant) ? tenant : OTHER;
  }

  private tagsOf({ labels: { tags }, caller }: Exchange): readonly string[] | null {
    if (!tags) return null;
    return this.tagSets.admit(tags.join(), caller.credentialId) ? tags : [OTHER];
  }
}
