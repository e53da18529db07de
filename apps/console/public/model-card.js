import { bar, el } from './dom.js';
import { percent, perSecond, plural } from './format.js';

const STATES = {
  closed: { label: 'Breaker closed', tone: 'good' },
  open: { label: 'Breaker open', tone: 'bad' },
  half_open: { label: 'Half open', tone: 'warn' },
  forced_open: { label: 'Forced open', tone: 'bad' },
};

const FAULTS = { none: 'Up', flaky: 'Flaky', rate_limited: '429', silent: 'Hang', down: 'Down' };

/** Built once and then updated in place, so that a refresh never takes a click or the focus. */
export function modelCard(member, { act, simulated }) {
  const { model, provider } = member;
  const pill = el('span', { class: 'pill' });
  const meaning = el('p', { class: 'meaning' });
  const figures = el('div', { class: 'figures' });
  const breakerButton = (label, action) => {
    const onclick = () => act(`breakers/${encodeURIComponent(model)}/${action}`);
    return el('button', { type: 'button', onclick }, label);
  };
  const [forceOpen, reset] = [breakerButton('Force open', 'open'), breakerButton('Reset', 'reset')];
  const faults = simulated.has(provider) ? faultSwitch(provider, act) : undefined;

  const element = el(
    'article',
    { class: 'model', 'aria-label': model },
    el('header', {}, el('h4', {}, model), pill),
    el('p', { class: 'muted' }, describe(member)),
    meaning,
    figures,
    el('div', { class: 'actions' }, forceOpen, reset),
    faults?.element,
  );

  function update({ breakers, answers, simulator }) {
    const breaker = breakers.get(model);
    // A reload can fall between the two requests that fetch the routes and the breakers.
    if (!breaker) return;
    const { label, tone } = STATES[breaker.state];
    const rate = answers.get(model) ?? 0;
    element.dataset.state = breaker.state;
    element.dataset.tone = breaker.resting && breaker.state === 'closed' ? 'warn' : tone;
    element.classList.toggle('serving', rate > 0 && breaker.state === 'closed');
    pill.textContent = label;
    meaning.textContent = explain(breaker, rate);
    figures.replaceChildren(
      el('span', {}, 'Recent calls failed'),
      bar(breaker.failureRate),
      el('b', {}, percent(breaker.failureRate)),
    );
    forceOpen.disabled = breaker.state === 'forced_open';
    faults?.show(simulator.get(provider));
  }
  return { element, update };
}

function describe({ provider, name, share, only }) {
  const parts = [provider, name, share < 1 && `${percent(share)} of the load`];
  return [...parts, only && `${only} questions only`].filter(Boolean).join(' · ');
}

function explain({ state, resting, retryAfterMs }, rate) {
  const wait = plural(Math.ceil((retryAfterMs ?? 0) / 1000), 'second');
  if (state === 'forced_open') return 'Skipped until it is reset';
  if (state === 'half_open') return 'Letting a probe through';
  if (state === 'open') return `Skipped. Next probe in ${wait}`;
  if (resting) return `Resting for ${wait}`;
  return rate > 0 ? `Answering ${perSecond(rate)} on this replica` : 'Standing by';
}

function faultSwitch(provider, act) {
  const path = `simulator/providers/${encodeURIComponent(provider)}`;
  const buttons = Object.entries(FAULTS).map(([fault, label]) =>
    el('button', { type: 'button', value: fault, onclick: () => act(path, { fault }) }, label),
  );
  const title = `Simulated ${provider}`;
  return {
    element: el(
      'div',
      { class: 'faults', role: 'group', 'aria-label': title },
      el('span', {}, title),
      el('div', {}, buttons),
    ),
    show(fault) {
      for (const button of buttons) button.setAttribute('aria-pressed', button.value === fault);
    },
  };
}
