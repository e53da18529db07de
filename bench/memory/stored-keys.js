import { hash } from 'node:crypto';
import { runLoad, userOf } from '../load.js';
import { requestTo } from '../requests.js';
import { scenario } from '../scenarios.js';
import { ample } from '../seawall.js';
import { median } from '../support/figures.js';
import { cpuMicroseconds, residentMb } from '../support/usage.js';
import { startFor } from './callers.js';

const MANY = 100_000;
const KEYS_AN_IMPORT = 2000;
const WARM_UP_RUNS = 15;
const RUNS = 11;

const small = scenario('stored-keys', { userHeader: 'x-api-key' });

/** A small request to a gateway with one stored key, in turns with one to a gateway with 100,000. */
export async function storedKeys(rig, seconds = 1) {
  const [few, many] = [await startFor([small], rig), await startFor([small], rig)];
  await store(few, 1);
  await store(many, MANY);
  const addedMb = residentMb(many.pid) - residentMb(few.pid);

  const cpuOf = async ({ url, pid, afterRun }, users) => {
    const before = cpuMicroseconds(pid);
    const request = requestTo(url, small, { model: small.name });
    const { requests } = await runLoad(request, { ...small, users }, seconds);
    const used = cpuMicroseconds(pid) - before;
    await afterRun();
    return used / requests;
  };
  const rows = [];
  for (const inUse of [1, 1000]) {
    const ratios = [];
    for (let run = 0; run < WARM_UP_RUNS + RUNS; run++) {
      ratios.push((await cpuOf(many, inUse)) / (await cpuOf(few, 1)));
    }
    const measure = `CPU with 100,000 stored keys and ${inUse} in use, over that with one key`;
    rows.push({ measure, value: median(ratios.slice(-RUNS)), unit: 'x', least: 1.1 });
  }
  await Promise.all([few.stop(), many.stop()]);
  return [
    ...rows,
    { measure: 'Memory added by importing 100,000 keys', value: addedMb, unit: ' MB' },
  ];
}

async function store({ admin }, count) {
  for (let first = 1; first <= count; first += KEYS_AN_IMPORT) {
    const length = Math.min(KEYS_AN_IMPORT, count);
    const entries = Array.from({ length }, (_, index) => {
      const name = userOf(small.tier, first + index);
      const settings = { limits: { requests: ample } };
      const digest = hash('sha256', name, 'base64');
      return { version: 1, entry: { kind: 'key', name, settings, digest, createdAt: 0 } };
    });
    await admin('backup', { format: 'seawall-keys-v1', entries });
  }
}
