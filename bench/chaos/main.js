// Puts three replicas through surges and outages, and judges what callers got.
// See `npm run chaos -- --help`.
import { Command } from 'commander';
import { ensureTool } from '../../scripts/tools.js';
import { listOf, positive } from '../support/arguments.js';
import { markdownTable, resultsDir, saveResult } from '../support/figures.js';
import { runAndExit } from '../support/processes.js';
import { atLeast } from './checks.js';
import { runScenario } from './run.js';
import { SCENARIOS } from './scenarios.js';
import { drawTimeline } from './timeline.js';

const NAMES = Object.keys(SCENARIOS);

const { only = NAMES, scale } = new Command('npm run chaos --')
  .description('Runs every scenario, in about 14 minutes. Linux only.')
  .option('--only <names>', `some of: ${NAMES.join(', ')}`, listOf(NAMES))
  .option('--scale <n>', 'multiplies every duration; rates and latencies stay', positive, 1)
  .parse()
  .opts();

const runs = new Map();

/** A scenario runs once, even if it is also another's baseline. */
async function runOf(name) {
  if (!runs.has(name)) {
    console.error(`${name}: ${SCENARIOS[name].title}`);
    runs.set(name, await runScenario(SCENARIOS[name], scale));
    saveResult(`chaos-${name}.svg`, drawTimeline(SCENARIOS[name].title, runs.get(name)));
  }
  return runs.get(name);
}

async function judge(name) {
  const { baseline, checks } = SCENARIOS[name];
  const run = await runOf(name);
  // k6 drops what it cannot send on time, and a run with less load would prove less.
  const sent = atLeast(
    'Sent, of the planned load',
    (100 * run.samples.length) / run.planned,
    99,
    '%',
  );
  return [sent, ...checks(run, baseline && (await runOf(baseline)))];
}

await runAndExit(async () => {
  if (process.platform !== 'linux') {
    throw new Error('The chaos runs read /proc, so they need Linux.');
  }
  await Promise.all(['k6', 'haproxy', 'redis-server'].map(ensureTool));
  const rows = [];
  let allPassed = true;
  for (const name of only) {
    for (const [index, { measure, result, required, passed }] of (await judge(name)).entries()) {
      rows.push([index === 0 ? name : '', measure, result, required, passed ? 'pass' : 'FAIL']);
      allPassed &&= passed;
    }
  }
  const table = markdownTable(['Scenario', 'Measure', 'Result', 'Required', 'Verdict'], rows);
  saveResult('chaos.md', `${table}\n`);
  console.log(`\n${table}\n\nTimelines are in ${resultsDir}.`);
  return allPassed;
});
