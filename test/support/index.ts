export { onCleanup, tempDir } from './cleanup.js';
export { freePort } from './ports.js';
export { startProcess, type TestProcess } from './process.js';
export { startRedis, type TestRedis } from './redis.js';
export { waitFor } from './wait.js';
