export { onCleanup, tempDir } from './cleanup.js';
export { GATEWAY_MAIN, startFleet, startGateway, type TestGateway } from './gateway.js';
export { sumMetric } from './metrics.js';
export { freePort } from './ports.js';
export { startProcess, type TestProcess } from './process.js';
export { startRedis, type TestRedis } from './redis.js';
export { simulated, startSimulator } from './simulator.js';
export { readEvents, streamedText, streamEvents } from './sse.js';
export { waitFor } from './wait.js';
