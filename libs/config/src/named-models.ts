// `PROVIDER/*`: the model that the caller named.
import { LRUCache } from 'lru-cache';
import { namesSoldBy, withoutDate } from '#catalog';
import type { Model, Route } from './config.js';
import { factsOf } from './resolve-models.js';
import { matchesGlob } from './route-names.js';
import type { Vendors } from './vendor-rules.js';

/** More than any provider has. A name that is not kept costs a look-up in the catalog. */
const KEPT_NAMES = 1000;
/** A segment of dots alone would change a URL's path, however it were encoded. */
const POSSIBLE_NAME = /^(?!\.+$)[^\p{C}*]+$/u;

export class NamedModels {
  private readonly known = new Map<string, ReadonlySet<string>>();

  /** `models` is the config's own map, and `declared` are the ids that the file gives an entry. */
  constructor(
    private readonly models: Map<string, Model>,
    private readonly declared: ReadonlySet<string>,
    private readonly vendors: Vendors,
  ) {}

  /** The route, with what it takes to serve and to list the names that callers give it. */
  complete(route: Omit<Route, 'knownNames'>): Route {
    const members = route.candidates.map(({ model }) => model);
    const names = members.flatMap((model) =>
      model.isNamedByCaller ? [...this.knownAt(model)] : model.base,
    );
    const knownNames = [...new Set(names)].filter((name) => matchesGlob(route.id, name));
    const listed = { ...route, knownNames };
    if (!members.some(({ isNamedByCaller }) => isNamedByCaller)) return listed;

    const routes = new LRUCache<string, Route>({
      max: KEPT_NAMES,
      memoMethod: (name) => this.routeFor(listed, name),
    });
    return {
      ...listed,
      forName: (name) => (POSSIBLE_NAME.test(name) ? routes.memo(name) : undefined),
    };
  }

  private routeFor(route: Route, asked: string): Route {
    const name = withoutProvider(asked, route);
    const named = route.candidates.map((candidate) =>
      candidate.model.isNamedByCaller
        ? { ...candidate, model: this.modelFor(candidate.model, name) }
        : candidate,
    );
    // The caller may have named a model that the route lists as well.
    const isFirst = ({ model }: (typeof named)[number], index: number) =>
      named.findIndex((other) => other.model.id === model.id) === index;
    return { ...route, candidates: named.filter(isFirst) };
  }

  /** A model of the catalog's gets an id, and so a breaker and labels, of its own. Every other name shares one. */
  private modelFor(any: Model, name: string): Model {
    const { provider, maxOutput } = any;
    const exact = `${provider.id}/${name}`;
    const declared = this.declared.has(exact) ? this.models.get(exact) : undefined;
    if (declared && !this.declared.has(any.id)) return declared;

    const model = { ...any, ...factsOf({ name, maxOutput }, provider, this.vendors) };
    const base = withoutDate(model.base);
    const id = `${provider.id}/${base}`;
    if (this.declared.has(any.id) || this.declared.has(id) || !this.knownAt(any).has(base)) {
      return model;
    }
    const own = { ...model, id };
    if (!this.models.has(id)) this.models.set(id, own);
    return own;
  }

  private knownAt({ provider }: Model): ReadonlySet<string> {
    const seller = this.vendors[provider.type]?.seller;
    if (seller === undefined) return new Set();
    return this.known.getOrInsertComputed(
      seller,
      () => new Set(namesSoldBy(seller).map(withoutDate)),
    );
  }
}

/** On the route `PROVIDER/*`, callers name a model as the config would, with its provider in front. */
function withoutProvider(name: string, { id, candidates }: Route): string {
  const prefix = candidates
    .flatMap(({ model }) => (model.isNamedByCaller ? `${model.provider.id}/` : []))
    .find((start) => id.startsWith(start));
  const rest = name.slice(prefix?.length);
  return POSSIBLE_NAME.test(rest) ? rest : name;
}
