export { AuthModule } from './auth.module.js';
export { Authenticator } from './authenticator.service.js';
export { digestOf, makeKey } from './credentials.js';
export * from './registry/entries.js';
export { Registry } from './registry/registry.service.js';
