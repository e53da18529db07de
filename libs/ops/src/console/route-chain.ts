import type { Candidate, Complexity, Route } from '#config';

/** Picked field by field, since a model's config also holds its provider's key. */
interface ChainMember {
  readonly model: string;
  readonly name: string;
  readonly provider: string;
  /** Of its group's load, from 0 to 1. */
  readonly share: number;
  readonly only?: Complexity;
}

export interface RouteChain {
  readonly name: string;
  readonly groups: ChainMember[][];
  /** What a caller gets when no model is left. */
  readonly lastResort: 'static' | 'static_on_api_chat' | 'error';
}

export function chainOf({ id, candidates, staticAnswer }: Route): RouteChain {
  const groups: Candidate[][] = [];
  for (const candidate of candidates) (groups[candidate.group] ??= []).push(candidate);
  return { name: id, groups: groups.map(membersOf), lastResort: lastResortOf(staticAnswer) };
}

function membersOf(group: readonly Candidate[]): ChainMember[] {
  const totalWeight = group.reduce((sum, { weight }) => sum + weight, 0);
  return group.map(({ model, weight, only }) => ({
    model: model.id,
    name: model.name,
    provider: model.provider.id,
    share: weight / totalWeight,
    only,
  }));
}

function lastResortOf(staticAnswer: Route['staticAnswer']): RouteChain['lastResort'] {
  if (staticAnswer === undefined) return 'static_on_api_chat';
  return staticAnswer === false ? 'error' : 'static';
}
