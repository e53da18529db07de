import { fileURLToPath } from 'node:url';

/** The tests start hundreds of gateways, and compiling is a good part of each start. */
export const COMPILE_CACHE = fileURLToPath(new URL('../../.tools/compile-cache', import.meta.url));
