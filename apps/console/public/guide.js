import { byId } from './dom.js';

const button = byId('sample-traffic');
let sending = false;
let stepsDone = 0;

button.addEventListener('click', () => {
  sending = !sending;
  button.textContent = `${sending ? 'Stop' : 'Start'} sample traffic`;
  button.classList.toggle('primary', !sending);
});

export const wantsSampleTraffic = () => sending;

/** Ticks off the three steps as the newcomer takes them. */
export function showGuide({ simulator, breakers }) {
  byId('guide').hidden = simulator.size === 0;
  const broken = [...simulator.values()].some((fault) => fault !== 'none');
  const closed = [...breakers.values()].every(({ state }) => state === 'closed');
  if ([sending, broken, !broken && closed][stepsDone]) stepsDone += 1;
  for (const [index, step] of byId('guide').querySelectorAll('li').entries()) {
    step.classList.toggle('done', index < stepsDone);
    step.classList.toggle('next', index === stepsDone);
  }
}
