import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { startRedis } from '../support/index.js';

describe('the Redis that tests start', () => {
  it('answers nothing while frozen, and carries on once thawed', async () => {
    const redis = await startRedis();
    await redis.client.set('tide', 'high');
    await redis.freeze();
    const reply = redis.client.get('tide');
    expect(await Promise.race([reply, sleep(100, 'silence')])).toBe('silence');
    await redis.thaw();
    expect(await reply).toBe('high');
  });

  it('comes back empty, with its arguments, after a restart', async () => {
    const redis = await startRedis({ args: ['--requirepass', 'p@ss'] });
    await redis.client.set('tide', 'high');
    await redis.restart();
    expect(await redis.client.get('tide')).toBeNull();
    expect(redis.url).toBe(`redis://:p%40ss@127.0.0.1:${redis.port}`);
  });

  it("fails with the server's own words when it cannot start", async () => {
    await expect(startRedis({ args: ['--no-such-setting', '1'] })).rejects.toThrow(
      /no-such-setting/,
    );
  });
});
