export { AuditTrail } from './admin/audit-trail.js';
export { ConfigReloader, type ConfigSource } from './lifecycle/config-reloader.js';
export { Drain } from './lifecycle/drain.js';
export { LifecycleModule } from './lifecycle/lifecycle.module.js';
export type { SimulatorControls } from './ops-context.js';
export { OpsModule } from './ops.module.js';
