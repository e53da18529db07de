import { byId, el } from './dom.js';
import { modelCard } from './model-card.js';

const LAST_RESORTS = {
  static: ['Static answer', 'When no model is left'],
  static_on_api_chat: ['Static answer', 'On /api/chat. Other APIs get a 503'],
  error: ['503', 'When no model is left'],
};

let drawn;
let cards = [];

/** Draws each route as its chain. The chains are rebuilt only when the config changes them. */
export function showRoutes(routes, live, act) {
  const shape = JSON.stringify(routes);
  if (shape !== drawn) {
    drawn = shape;
    cards = [];
    const options = { act, simulated: live.simulator };
    byId('routes').replaceChildren(...routes.map((route) => chain(route, options)));
  }
  for (const card of cards) card.update(live);
}

function chain({ name, groups, lastResort }, options) {
  const steps = groups.map((members) => {
    const group = members.map((member) => modelCard(member, options));
    cards.push(...group);
    return el(
      'li',
      {},
      group.map(({ element }) => element),
    );
  });
  const [title, when] = LAST_RESORTS[lastResort];
  const end = el('div', { class: 'last-resort' }, el('h4', {}, title), el('p', {}, when));
  return el(
    'section',
    { class: 'card route', 'aria-label': `Route ${name}` },
    el('h3', {}, name),
    el('ol', { class: 'chain' }, steps, el('li', {}, end)),
  );
}
