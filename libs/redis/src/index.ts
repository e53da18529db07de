export * from './fleet.js';
export { Keys } from './keys.js';
export { loadScript } from './lua-script.js';
export { openFleet, RedisModule } from './redis.module.js';
export { WindowCounter } from './window-counter.js';
