export type * from './config.js';
export * from './model-facts.js';
export { isLoopback, proxiesOf } from './network.js';
export { configJsonSchema } from './file-schema.js';
export { changesBetween, settingsIn, type FileSettings } from './file-settings.js';
export * from './json-settings.js';
export { tenantNamed } from './tenants.js';
export { LiveConfig } from './live-config.js';
export { pathIsAdded } from './provider-checks.js';
export {
  readConfigFile,
  readConfigText,
  withVariables,
  type ConfigReading,
} from './read-config.js';
export { stillNamedIn } from './revocation.js';
export { parseConfig, type Override } from './parse-config.js';
export { ConfigError } from './problems.js';
export { findRoute, matchesGlob, routeNamed } from './route-names.js';
export { compileArgumentCheck } from './tool-schema.js';
export { Variables, type Environment } from './variables.js';
export { parseDurationMs } from './values.js';
export * as settingTypes from './setting-types.js';
export type { VendorRules, Vendors } from './vendor-rules.js';
export { closest, likelyMeant } from './closest.js';
export { spellKeySettings, spellLimits } from './spelling.js';
export * from './guard.js';
