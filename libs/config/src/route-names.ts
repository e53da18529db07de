import type { Config, Route } from './config.js';

const globsByConfig = new WeakMap<Config, readonly Route[]>();

/** An exact name wins, then the longest glob. */
export function findRoute(config: Config, name: string): Route | undefined {
  return config.routes.get(name) ?? globsOf(config).find((route) => matchesGlob(route.id, name));
}

function isGlob(routeId: string): boolean {
  return routeId.includes('*');
}

function globsOf(config: Config): readonly Route[] {
  let globs = globsByConfig.get(config);
  if (!globs) {
    globs = [...config.routes.values()].filter((route) => isGlob(route.id));
    globs = globs.toSorted((a, b) => b.id.length - a.id.length);
    globsByConfig.set(config, globs);
  }
  return globs;
}

// Not a RegExp, whose backtracking over several stars a caller's long name could stretch.
function matchesGlob(glob: string, name: string): boolean {
  const [head = '', ...pieces] = glob.split('*');
  const tail = pieces.pop() ?? '';
  if (!name.startsWith(head) || !name.endsWith(tail)) return false;
  let position = head.length;
  for (const piece of pieces) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return position <= name.length - tail.length;
}
