export type * from './config.js';
export { LiveConfig } from './live-config.js';
