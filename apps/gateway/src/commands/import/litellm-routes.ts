// Model groups and their fallbacks: https://docs.litellm.ai/docs/proxy/reliability
import { matchesGlob } from '#config';
import type { Deployment } from './litellm-models.js';
import type { Report } from './report.js';
import type { Section } from './section.js';

type Member = string | { readonly model: string; readonly weight: number };
/** Members that share the load. */
type Step = readonly Deployment[];

/** `settings` are the sections that may hold fallbacks. */
export function routesOf(
  deployments: readonly Deployment[],
  settings: readonly Section[],
  report: Report,
) {
  const groups = Map.groupBy(deployments, ({ group }) => group);
  const stepsOf = (name: string): Step[] => {
    const members = groups.get(name) ?? throughWildcard(name, deployments);
    return [
      ...Map.groupBy(
        members.toSorted((a, b) => a.order - b.order || 0),
        ({ order }) => order,
      ).values(),
    ];
  };
  const { fallbacks, others } = fallbacksIn(settings, report);
  const names = [...new Set([...groups.keys(), ...fallbacks.keys()])];
  for (const name of new Set([...fallbacks].flat(2).concat(others))) {
    if (stepsOf(name).length === 0) {
      report.note('fallbacks', `They name "${name}", which has no model here.`);
    }
  }

  const routes = new Map<string, { models: (Member | Member[])[] }>();
  for (const name of names.filter((one) => stepsOf(one).length > 0)) {
    // A Set's loop also visits what is added to it, so a fallback's own fallbacks follow.
    const chain = new Set([name]);
    for (const step of chain) for (const next of fallbacks.get(step) ?? others) chain.add(next);
    routes.set(name, { models: spelt([...chain].flatMap(stepsOf)) });
  }
  for (const aliases of settings.map((section) => section.section('model_group_alias'))) {
    for (const alias of aliases.names) {
      const target = aliases.text(alias) ?? aliases.section(alias).text('model') ?? '';
      const route = routes.get(target) ?? { models: spelt(stepsOf(target)) };
      if (route.models.length > 0) routes.set(alias, route);
      else report.note(aliases.pathOf(alias), 'It names a group that has no model here.');
    }
  }
  return routes;
}

/** `others` are for a group that has none of its own. */
function fallbacksIn(settings: readonly Section[], report: Report) {
  const fallbacks = new Map<string, string[]>();
  for (const section of settings) {
    for (const entry of ['fallbacks', 'context_window_fallbacks'].flatMap((name) =>
      section.sections(name),
    )) {
      if (entry.path.includes('context_window')) {
        report.note(
          entry.path,
          'These now follow the other fallbacks, and so take over after any failure.',
        );
      }
      for (const name of entry.names) {
        fallbacks.set(name, [...(fallbacks.get(name) ?? []), ...(entry.texts(name) ?? [])]);
      }
    }
  }
  const others = [
    ...(fallbacks.get('*') ?? []),
    ...settings.flatMap((section) => section.texts('default_fallbacks') ?? []),
  ];
  fallbacks.delete('*');
  return { fallbacks, others };
}

/** A name that has no group of its own, but that a wildcard serves. */
function throughWildcard(name: string, deployments: readonly Deployment[]): Deployment[] {
  const matching = deployments.filter(({ group }) => matchesGlob(group, name));
  const longest = Math.max(...matching.map(({ group }) => group.length));
  return matching
    .filter(({ group }) => group.length === longest)
    .map((deployment) => {
      const { model, provider, group } = deployment;
      const own = group.startsWith(`${provider}/`) ? name : `${provider}/${name}`;
      return model === `${provider}/*` ? { ...deployment, model: own } : deployment;
    });
}

/** As a route's `models`, in which none may stand twice. */
function spelt(steps: readonly Step[]): (Member | Member[])[] {
  const listed = new Set<string>();
  return steps.flatMap((step): (Member | Member[])[] => {
    const fresh = step.filter(({ model }) => !listed.has(model) && listed.add(model));
    const heaviest = Math.max(...fresh.map(({ weight = 1 }) => weight));
    const isWeighted = fresh.some(({ weight = 1 }) => weight !== heaviest);
    const members = fresh.map(({ model, weight = 1 }) =>
      isWeighted
        ? { model, weight: Math.max(0.001, Number((weight / heaviest).toPrecision(3))) }
        : model,
    );
    return members.length > 1 ? [members] : members;
  });
}
