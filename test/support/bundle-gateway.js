// The end-to-end tier starts a few hundred gateways, and finding and loading their modules is
// two fifths of each start. The tests of the command line, and every other tier, run `dist` as it is.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { COMPILE_CACHE } from './compile-cache.js';

const DIST = join(import.meta.dirname, '../../dist');
const BUNDLE = join(import.meta.dirname, '../../.tools/gateway-bundle');

const asInDist = {
  name: 'as-in-dist',
  setup(bundler) {
    // A package that is loaded on demand is seldom wanted, and Nest's optional ones are not installed.
    bundler.onResolve({ filter: /^[@\w]/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { external: true } : undefined,
    );
    // Lua scripts and the console's files are found beside the module that reads them.
    bundler.onLoad({ filter: /\.js$/ }, async ({ path }) => {
      if (!path.startsWith(DIST)) return undefined;
      const source = await readFile(path, 'utf8');
      return {
        contents: source.replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path))),
      };
    });
  },
};

export default async function bundleGateway() {
  await rm(BUNDLE, { recursive: true, force: true });
  await build({
    entryPoints: [join(DIST, 'apps/gateway/src/main.js')],
    outdir: BUNDLE,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    // CommonJS packages require Node's own modules.
    banner: {
      js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);",
    },
    plugins: [asInDist],
  });
  process.env.GATEWAY_BUNDLE = join(BUNDLE, 'main.js');
  await fillCompileCache(process.env.GATEWAY_BUNDLE);
}

/** Node writes the cache only when a program ends by itself, and the tests kill their gateways. */
async function fillCompileCache(main) {
  const gateway = spawn(process.execPath, [main, 'dev', '--port', '0', '--ops-port', '0'], {
    env: { NODE_COMPILE_CACHE: COMPILE_CACHE },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  gateway.stdout.on('data', (text) => text.includes('listening') && gateway.kill());
  await once(gateway, 'close');
}
