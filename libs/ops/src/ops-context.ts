import type { Authenticator, Registry } from '#auth';
import type { Breakers } from '#circuit';
import type { LiveConfig } from '#config';
import type { Log } from '#core';
import type { SpendGauge, Standings, UsageLedger } from '#ratelimit';
import type { Fleet, Keys } from '#redis';
import type { Activity, InFlight, RequestRecords } from '#telemetry';
import type { AuditTrail } from './admin/audit-trail.js';
import type { ConfigReloader } from './lifecycle/config-reloader.js';

/** The simulated providers of `seawall dev`, which the console can break. */
export interface SimulatorControls {
  readonly providers: readonly string[];
  script(name: string, behaviour: object): void;
  heal(name: string): void;
}

/**
 * What the ops port sees of the running gateway. The port is a Nest application of its own, so that
 * no path of it can be reached through the API port. Provided one by one, these services would have
 * their start-up and shutdown hooks run a second time.
 */
export abstract class OpsContext {
  abstract readonly config: LiveConfig;
  abstract readonly log: Log;
  abstract readonly fleet: Fleet;
  abstract readonly keys: Keys;
  abstract readonly activity: Activity;
  abstract readonly inFlight: InFlight;
  abstract readonly drain: { readonly started: boolean };
  abstract readonly authenticator: Authenticator;
  abstract readonly breakers: Breakers;
  abstract readonly usage: UsageLedger;
  abstract readonly spend: SpendGauge;
  abstract readonly standings: Standings;
  abstract readonly registry: Registry;
  abstract readonly audit: AuditTrail;
  abstract readonly records: RequestRecords;
  /** Under `seawall dev`, what a restart loses is not missed. */
  abstract readonly isDev: boolean;
  /** Unset where the config came from no file. */
  abstract readonly reloader?: Pick<ConfigReloader, 'ignored'>;
  abstract readonly apiUrl: string;
  abstract readonly simulator?: SimulatorControls;
}
