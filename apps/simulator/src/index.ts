export { type Behaviour, type Fault, FAULTS } from './behaviour.js';
export type { Call, ProviderStatus } from './provider.js';
export type { ProviderType } from './router.js';
export { type Simulator, type SimulatorOptions, startSimulator } from './simulator.js';
