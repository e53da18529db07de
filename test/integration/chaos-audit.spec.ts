import { describe, expect, it } from '@jest/globals';
import { auditLimits } from '../../bench/chaos/audit.js';

const limits = { user: { count: 2, seconds: 20 }, global: { count: 3, seconds: 30 } };
const admitted = (user) => ({ at: 0, user, outcome: 'served', status: 200 });
const refused = (user, status, retryAfter) => ({
  at: 1.5,
  ms: 5,
  user,
  outcome: 'refused',
  status,
  retryAfter,
});
const spent = [admitted('a'), admitted('a')];

describe("the chaos runs' audit of limits", () => {
  it.each([
    ['a due 429', [...spent, refused('a', 429, 9)], {}],
    ['a due 503', [...spent, admitted('b'), refused('c', 503, 9)], {}],
    ['a request after the refill', [...spent, { ...admitted('a'), at: 10 }], {}],
    ["a request past a user's limit", [...spent, admitted('a')], { admitted: 1 }],
    ['a request past the global limit', [...spent, admitted('b'), admitted('c')], { admitted: 1 }],
    ['a 429 with quota left', [...spent, refused('b', 429, 1)], { refused: 1 }],
    ['a 503 with quota left', [...spent, refused('a', 503, 9)], { refused: 1 }],
    ['a short Retry-After', [...spent, refused('a', 429, 8)], { retryAfter: 1 }],
    ['a long Retry-After', [...spent, refused('a', 429, 10)], { retryAfter: 1 }],
  ])('judges %s', (_, samples, wrong) => {
    expect(auditLimits(samples, limits)).toEqual({
      admitted: 0,
      refused: 0,
      retryAfter: 0,
      ...wrong,
    });
  });
});
