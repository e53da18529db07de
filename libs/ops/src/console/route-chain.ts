import type { Candidate, Route } from '#config';
import type { ChainMember, RouteChain } from './overview.js';

export function chainOf({ id, candidates, staticAnswer }: Route): RouteChain {
  const groups: Candidate[][] = [];
  for (const candidate of candidates) (groups[candidate.group] ??= []).push(candidate);
  return { name: id, groups: groups.map(membersOf), lastResort: lastResortOf(staticAnswer) };
}

function membersOf(group: readonly Candidate[]): ChainMember[] {
  const totalWeight = group.reduce((sum, { weight }) => sum + weight, 0);
  return group.map(({ model, weight, only }) => ({
    model: model.id,
    share: weight / totalWeight,
    only,
  }));
}

function lastResortOf(staticAnswer: Route['staticAnswer']): RouteChain['lastResort'] {
  if (staticAnswer === undefined) return 'static_on_api_chat';
  return staticAnswer === false ? 'error' : 'static';
}
