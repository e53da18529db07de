import type { Config, Route } from './config.js';

/** A route's name, cut at its stars. */
interface Glob {
  readonly route: Route;
  readonly head: string;
  readonly middle: readonly string[];
  readonly tail: string;
}

const globsByConfig = new WeakMap<Config, readonly Glob[]>();

/** An exact name wins, then the longest glob. */
export function findRoute(config: Config, name: string): Route | undefined {
  return config.routes.get(name) ?? globsOf(config).find((glob) => matches(glob, name))?.route;
}

function globsOf(config: Config): readonly Glob[] {
  let globs = globsByConfig.get(config);
  if (!globs) {
    const routes = [...config.routes.values()].filter(({ id }) => id.includes('*'));
    globs = routes.sort((a, b) => b.id.length - a.id.length).map(globOf);
    globsByConfig.set(config, globs);
  }
  return globs;
}

function globOf(route: Route): Glob {
  const [head = '', ...middle] = route.id.split('*');
  const tail = middle.pop() ?? '';
  return { route, head, middle, tail };
}

// Not a RegExp, whose backtracking over several stars a caller's long name could stretch.
function matches({ head, middle, tail }: Glob, name: string): boolean {
  if (!name.startsWith(head) || !name.endsWith(tail)) return false;
  let position = head.length;
  for (const piece of middle) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return position <= name.length - tail.length;
}
