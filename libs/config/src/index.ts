export type * from './config.js';
export { isLoopback } from './cross-checks.js';
export { configJsonSchema } from './file-schema.js';
export { LiveConfig } from './live-config.js';
export { decodeConfig, parseConfig, type Override } from './parse-config.js';
export { ConfigError } from './problems.js';
export { findRoute, isGlob } from './route-names.js';
export type { Environment } from './yaml-source.js';
