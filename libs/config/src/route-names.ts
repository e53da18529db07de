import type { Config, Route } from './config.js';

/** A route's name, cut at its stars. */
interface Pieces {
  readonly head: string;
  readonly middle: readonly string[];
  readonly tail: string;
}

interface Glob extends Pieces {
  readonly route: Route;
}

const globsByConfig = new WeakMap<Config, readonly Glob[]>();

/** An exact name wins, then the longest glob. */
export function routeNamed(config: Config, name: string): Route | undefined {
  return (
    config.routes.get(name) ??
    globsByConfig.getOrInsertComputed(config, globsOf).find((glob) => matches(glob, name))?.route
  );
}

/** That route, with the model of that name for each of its `PROVIDER/*`. */
export function findRoute(config: Config, name: string): Route | undefined {
  const route = routeNamed(config, name);
  return route?.forName ? route.forName(name) : route;
}

export function matchesGlob(glob: string, name: string): boolean {
  return glob.includes('*') && matches(piecesOf(glob), name);
}

function globsOf(config: Config): readonly Glob[] {
  return [...config.routes.values()]
    .filter(({ id }) => id.includes('*'))
    .sort((a, b) => b.id.length - a.id.length)
    .map((route) => ({ route, ...piecesOf(route.id) }));
}

function piecesOf(glob: string): Pieces {
  const [head = '', ...middle] = glob.split('*');
  const tail = middle.pop() ?? '';
  return { head, middle, tail };
}

// Not a RegExp, whose backtracking over several stars a caller's long name could stretch.
function matches({ head, middle, tail }: Pieces, name: string): boolean {
  if (!name.startsWith(head) || !name.endsWith(tail)) return false;
  let position = head.length;
  for (const piece of middle) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return position <= name.length - tail.length;
}
