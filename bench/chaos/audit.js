// Replays a run through token buckets of its own, to judge the gateway's decisions from outside.

/** How long after it was sent a request may have reached Redis. */
const SLACK_SECONDS = 0.1;

class Bucket {
  #at = 0;

  constructor({ count, seconds }) {
    this.size = this.tokens = count;
    this.rate = count / seconds;
    this.slack = this.rate * SLACK_SECONDS;
  }

  advance(at) {
    this.tokens = Math.min(this.size, this.tokens + (at - this.#at) * this.rate);
    this.#at = at;
    return this;
  }

  get secondsUntilToken() {
    return Math.max(0, (1 - this.tokens) / this.rate);
  }
}

/** Counts the wrong decisions among `samples`, given each limit as `{ count, seconds }`. */
export function auditLimits(samples, limits) {
  const global = new Bucket(limits.global);
  const users = new Map();
  const wrong = { admitted: 0, refused: 0, retryAfter: 0 };

  for (const { at, ms, user, outcome, status, retryAfter } of samples) {
    if (!users.has(user)) users.set(user, new Bucket(limits.user));
    const buckets = [users.get(user).advance(at), global.advance(at)];
    if (outcome !== 'refused') {
      if (buckets.some(({ tokens, slack }) => tokens < 1 - slack)) wrong.admitted++;
      for (const bucket of buckets) bucket.tokens--;
      continue;
    }
    const blamed = status === 429 ? buckets[0] : global;
    if (blamed.tokens >= 1 + blamed.slack) wrong.refused++;
    // The header is in whole seconds, rounded up, and the caller counts from when it arrives.
    const surplus = retryAfter - Math.max(...buckets.map((bucket) => bucket.secondsUntilToken));
    if (surplus + ms / 1000 < -SLACK_SECONDS || surplus > 1 + SLACK_SECONDS) wrong.retryAfter++;
  }
  return wrong;
}
