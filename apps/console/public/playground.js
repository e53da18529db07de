import { post } from './admin-api.js';
import { byId, el } from './dom.js';
import { dollars, duration, plural } from './format.js';

const REASONS = {
  circuit_open: 'the first model was skipped by its breaker',
  rate_limited: 'the first model is rate limited',
  timeout: 'the first model timed out',
  api_error: 'the first model failed',
  context_length: 'the message is too long for the first model',
  unsupported: 'the first model cannot honour the request',
};

const form = byId('playground');
let offered;

export function offerRoutes(routes, needsKey) {
  byId('caller-key').hidden = !needsKey;
  const names = routes.map(({ name }) => name);
  if (names.join('\n') === offered) return;
  offered = names.join('\n');
  byId('route-names').replaceChildren(...names.map((value) => el('option', { value })));
  form.elements.route.value ||= names.includes('default') ? 'default' : names[0];
}

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  const send = form.querySelector('button');
  send.disabled = true;
  show({ tone: 'quiet', title: 'Waiting for the answer' });
  try {
    show(explain(await post('playground', Object.fromEntries(new FormData(form)))));
  } catch (error) {
    show({ tone: 'bad', title: 'Not sent', why: error.message });
  } finally {
    send.disabled = false;
  }
});

function explain({ status, body, attempts, costUsd, cached, durationMs }) {
  const facts = [duration(durationMs), plural(attempts, 'provider call'), dollars(costUsd)];
  if (status !== 200) return { tone: 'bad', title: `Refused with ${status}`, why: body.message };
  return { ...source(body, cached), text: body.response, facts };
}

function source({ model, degraded, reason }, cached) {
  if (degraded === 'static') {
    return { tone: 'warn', title: 'Static answer', why: 'No model of the route could answer.' };
  }
  if (degraded === 'stale') {
    const why = 'No model of the route could answer, so an expired cache entry stood in.';
    return { tone: 'warn', title: `Old answer by ${model}`, why };
  }
  const title = `Answered by ${model}`;
  if (cached) return { tone: 'good', title, why: 'It came from the cache.' };
  if (reason) return { tone: 'series-1', title, why: `A fallback: ${REASONS[reason]}.` };
  return { tone: 'good', title, why: "It was the route's first choice for this message." };
}

function show({ tone, title, why, text, facts }) {
  byId('reply').replaceChildren(
    el(
      'div',
      { 'data-tone': tone },
      el('p', { class: 'pill' }, title),
      why && el('p', {}, why),
      text && el('blockquote', {}, text),
      facts && el('p', { class: 'muted' }, facts.filter(Boolean).join(' · ')),
    ),
  );
}
