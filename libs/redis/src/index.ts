export { BulkTransfers, SMALL_VALUE_BYTES } from './bulk-transfers.js';
export { evaluate } from './evaluate.js';
export * from './fleet.js';
export { Keys, shortDigestOf } from './keys.js';
export { loadScript } from './lua-script.js';
export { scanHash, scanKeys } from './scan.js';
export { openFleet, RedisModule } from './redis.module.js';
export {
  afterLocating,
  afterReserving,
  StorageShares,
  type Item,
  type Location,
} from './storage-shares.js';
export { WindowCounter } from './window-counter.js';
