import { adminKey, get, post, takeKeyFromLink } from './admin-api.js';
import { byId } from './dom.js';
import { plural } from './format.js';
import { showGuide, wantsSampleTraffic } from './guide.js';
import { offerRoutes } from './playground.js';
import { showRoutes } from './route-chains.js';
import { showCharts } from './traffic-charts.js';
import { TrafficHistory } from './traffic-history.js';
import { showUsage } from './usage-tables.js';

const REFRESH_MS = 1000;
const USAGE_REFRESH_MS = 5000;
const ACTION_PROBLEM_MS = 5000;
const SERIES_COLOURS = 6;

const traffic = new TrafficHistory();
let usageDueAt = 0;
let keepProblemUntil = 0;

async function refresh() {
  // Alone and first, so that a wrong key counts as one failed log-in.
  const overview = await get('overview');
  traffic.add(overview.traffic);
  const breakers = await get('breakers');
  const live = {
    breakers: new Map(breakers.map((breaker) => [breaker.model, breaker])),
    answers: traffic.points.at(-1)?.answers ?? new Map(),
    simulator: new Map(overview.simulator),
  };
  const modelTone = (id) =>
    `series-${breakers.findIndex(({ model }) => model === id) % SERIES_COLOURS}`;

  showSignedIn(true);
  showFleet(overview);
  showGuide(live);
  showRoutes(overview.routes, live, act);
  showCharts(traffic.points, modelTone);
  offerRoutes(overview.routes, overview.needsKey);
  if (Date.now() >= usageDueAt) {
    usageDueAt = Date.now() + USAGE_REFRESH_MS;
    const { rows, complete } = await get('usage?days=7');
    showUsage(rows, modelTone);
    byId('usage-scope').textContent = complete
      ? `The figures are ${whose(overview.redis)}.`
      : 'Redis is down, so this is only what this replica has yet to write to it.';
  }
  if (Date.now() >= keepProblemUntil) showProblem('');
}

const whose = (redis) => (redis === 'up' ? "the whole fleet's" : "this replica's own");

function showFleet({ replica, redis, replicas }) {
  const [tone, text] = {
    up: ['good', `Redis up · ${plural(replicas, 'replica')}`],
    down: ['bad', 'Redis down · this replica is on its own'],
    none: ['quiet', 'No Redis · one replica'],
  }[redis];
  byId('replica').textContent = `Replica ${replica}`;
  byId('fleet').textContent = text;
  byId('fleet').dataset.tone = tone;
  byId('breaker-scope').textContent = `The breakers are ${whose(redis)}.`;
}

function showSignedIn(signedIn) {
  for (const id of ['console', 'replica', 'fleet', 'sign-out']) byId(id).hidden = !signedIn;
  byId('sign-in').hidden = signedIn;
}

function showProblem(message) {
  byId('problem').textContent = message;
  byId('problem').hidden = !message;
}

function report(error) {
  showProblem(error.message);
  if (error.status === 401 || error.status === 404) signOut();
}

function signOut() {
  adminKey.forget();
  showSignedIn(false);
}

/** An operator's click. Its effect is shown without waiting for the next refresh. */
async function act(path, body) {
  try {
    await post(path, body);
    await refresh();
  } catch (error) {
    keepProblemUntil = Date.now() + ACTION_PROBLEM_MS;
    showProblem(error.message);
  }
}

async function tick() {
  if (adminKey.get() && !document.hidden) {
    if (wantsSampleTraffic()) await post('simulator/traffic').catch(report);
    await refresh().catch(report);
  }
  setTimeout(tick, REFRESH_MS);
}

byId('sign-in').addEventListener('submit', (event) => {
  event.preventDefault();
  adminKey.set(event.target.elements.key.value);
  event.target.reset();
});
byId('sign-out').addEventListener('click', () => {
  adminKey.forget();
  location.reload();
});
addEventListener('hashchange', takeKeyFromLink);

takeKeyFromLink();
if (!adminKey.get()) signOut();
tick();
