import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

/** No test replaces one of these. Fake timers do replace `Date`, `performance` and the timers. */
const FIXED_GLOBALS = `Array, ArrayBuffer, Boolean, Buffer, Error, JSON, Map, Math, Number, Object, Promise,
  Reflect, RegExp, Set, String, Symbol, TypeError, Uint8Array, WeakMap, WeakSet`;

/**
 * In Jest's sandbox each mention of a global goes through a proxy, which costs more than the work of
 * most code under test. A constant of the same name is found first, at no cost.
 */
export default class extends TestEnvironment {
  constructor(config, context) {
    super(config, context);
    runInContext(`const { ${FIXED_GLOBALS} } = globalThis;`, this.getVmContext());
  }
}
