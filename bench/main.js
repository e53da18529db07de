// Measures Seawall beside Portkey and a bare proxy. See `npm run bench -- --help`.
import { cpus } from 'node:os';
import { basename } from 'node:path';
import { Command, Option } from 'commander';
import { ensureTool } from '../scripts/tools.js';
import { startFloorTarget } from './baselines.js';
import { streamsACore } from './capacity.js';
import { leaveTheNetwork, takeCores } from './isolation.js';
import { measure, medianOfRounds } from './measure.js';
import { MEMORY_RUNS } from './memory/index.js';
import { installPortkey, PORTKEY_VERSION, startPortkeyTarget } from './portkey.js';
import { report } from './report.js';
import { HEADLINE, inTurns, SCENARIOS } from './scenarios.js';
import { startSeawallTarget } from './seawall.js';
import { listOf, positive } from './support/arguments.js';
import { resultsDir, saveResult } from './support/figures.js';
import { runAndExit } from './support/processes.js';
import { startRedis } from './support/servers.js';
import { startUpstream } from './upstream.js';

const TARGETS = ['seawall', 'portkey', 'floor'];
/** These start their own targets, and give rows for the table of goals. */
const OWN_RUNS = { 'streams-a-core': streamsACore, ...MEMORY_RUNS };
const NAMES = [...SCENARIOS.map(({ name }) => name), ...Object.keys(OWN_RUNS)];

const flags = new Command('npm run bench --')
  .description(`Without options, runs ${HEADLINE.join(', ')}. Linux only.`)
  .addOption(new Option('--all', 'every scenario but the soak').conflicts('only'))
  .option('--only <names>', `some of: ${NAMES.join(', ')}`, listOf(NAMES))
  .option(
    '--seconds <n>',
    'the length of a run (default: 3; 1 with --all; 600 for the soak)',
    positive,
  )
  .option('--runs <n>', 'runs for each median', positive, 3)
  .option('--rounds <n>', 'repeats it all with new processes, and gives the medians', positive, 1)
  .option('--targets <names>', `some of: ${TARGETS.join(', ')}`, listOf(TARGETS))
  .option('--against <folders...>', 'built checkouts of other commits, to measure in turns')
  .option('--profile', "write Seawall's CPU profile to bench/results; this slows it")
  .parse()
  .opts();

const names = flags.only ?? (flags.all ? NAMES.filter((name) => name !== 'soak') : HEADLINE);
const scenarios = SCENARIOS.filter(({ name }) => names.includes(name));
const targetNames = flags.targets ?? (flags.profile || flags.against ? ['seawall'] : TARGETS);
const timing = { seconds: flags.seconds ?? (flags.all ? 1 : 3), runs: flags.runs };

async function startTargets(served, rig, label) {
  const profile = [
    '--cpu-prof',
    `--cpu-prof-dir=${resultsDir}`,
    `--cpu-prof-name=${label}.cpuprofile`,
  ];
  const starters = {
    seawall: () => startSeawallTarget(served, rig, { nodeFlags: flags.profile ? profile : [] }),
    portkey: () => startPortkeyTarget(rig),
    floor: () => startFloorTarget(rig),
  };
  const targets = {};
  for (const name of TARGETS.filter((one) => targetNames.includes(one))) {
    if (served.some(({ only }) => only?.includes(name) ?? true)) {
      targets[name] = await starters[name]();
    }
  }
  for (const checkout of served.length > 0 ? (flags.against ?? []) : []) {
    targets[basename(checkout)] = await startSeawallTarget(served, rig, { checkout });
  }
  return targets;
}

async function measureScenarios(rig, label) {
  // Many routes would weigh on every other scenario, so each such config gets a process of its own.
  const groups = [
    [label, scenarios.filter(({ routes }) => !routes)],
    ...scenarios.filter(({ routes }) => routes).map((one) => [`${label}-${one.name}`, [one]]),
  ];
  const results = {};
  for (const [groupLabel, group] of groups) {
    const targets = await startTargets(group, rig, groupLabel);
    for (const together of inTurns(group)) {
      console.error(`${label}: ${together.map(({ name }) => name).join(', ')}`);
      Object.assign(results, await measure(together, targets, rig, timing));
    }
    await Promise.all(Object.values(targets).map((target) => target.stop()));
  }
  return results;
}

async function benchOn(rig) {
  const { version } = process;
  const label = `node${parseInt(version.slice(1))}`;
  const rounds = [];
  while (rounds.length < flags.rounds) rounds.push(await measureScenarios(rig, label));
  const results = medianOfRounds(rounds);
  const checks = [];
  for (const name of names.filter((one) => one in OWN_RUNS)) {
    console.error(`${label}: ${name}`);
    checks.push(...(await OWN_RUNS[name](rig, flags.seconds)));
  }
  const setting = `${cpus()[0].model}; Portkey ${PORTKEY_VERSION}; medians of ${timing.runs} runs of ${timing.seconds} s; rounds: ${flags.rounds}.`;
  const text = `## Node ${version}\n\n${setting}\n\n${report(results, checks)}\n`;
  console.log(`\n${text}`);
  saveResult(`bench-${label}.md`, text);
}

await runAndExit(async () => {
  if (process.platform !== 'linux') {
    throw new Error('The benchmark reads /proc, so it needs Linux.');
  }
  await Promise.all(['wrk', 'redis-server'].map(ensureTool));
  if (
    (targetNames.includes('portkey') && scenarios.length > 0) ||
    names.includes('streams-a-core')
  ) {
    await installPortkey();
    await leaveTheNetwork();
  }

  const core = takeCores();
  const [upstream, redis] = await Promise.all([startUpstream(), startRedis()]);
  await benchOn({ node: process.execPath, core, upstream, redis });
  return true;
});
