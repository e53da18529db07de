import { Authenticator, Registry } from '#auth';
import { Breakers } from '#circuit';
import { LiveConfig, type Config } from '#config';
import { Notices } from '#core';
import {
  AuditTrail,
  ConfigReloader,
  Drain,
  OpsModule,
  type ConfigSource,
  type SimulatorControls,
} from '#ops';
import { SpendGauge, Standings, UsageLedger } from '#ratelimit';
import { Fleet, Keys } from '#redis';
import { Activity, createLog, InFlight, LogOutput, RequestRecords } from '#telemetry';
import { createApiApplication, createOpsApplication, listen } from './applications.js';
import { tuneGarbageCollector } from './garbage-collector.js';
import { GatewayModule } from './gateway.module.js';

/** How long a stopping replica waits for its log to be read. */
const LAST_LINES_MS = 2000;

export interface Addresses {
  readonly apiUrl: string;
  readonly opsUrl: string;
}

interface Options {
  /** The file to follow, if the config came from one. */
  readonly source?: ConfigSource;
  readonly simulator?: SimulatorControls;
  readonly isDev?: boolean;
}

/** Opens both ports, and serves until SIGTERM or SIGINT has drained the replica. */
export async function runGateway(
  initial: Config,
  { source, simulator, isDev = false }: Options,
): Promise<Addresses> {
  tuneGarbageCollector();
  const { server } = initial;
  const config = new LiveConfig(initial);
  const logOutput = new LogOutput();
  const log = createLog(logOutput);

  const api = await createApiApplication(GatewayModule.of(config, log), server);
  const drain = api.get(Drain);
  drain.watch(api.getHttpServer());
  const { port, url: apiUrl } = await listen(api, server.host, server.port);

  const audit = new AuditTrail(api.get(Fleet), api.get(Keys), log);
  const reloader = source && new ConfigReloader(source, config, log, audit, api.get(Notices));
  const ops = await createOpsApplication(
    OpsModule.of({
      config,
      log,
      apiUrl,
      simulator,
      reloader,
      isDev,
      audit,
      drain,
      keys: api.get(Keys),
      activity: api.get(Activity),
      inFlight: api.get(InFlight),
      registry: api.get(Registry),
      records: api.get(RequestRecords),
      standings: api.get(Standings),
      fleet: api.get(Fleet),
      authenticator: api.get(Authenticator),
      breakers: api.get(Breakers),
      usage: api.get(UsageLedger),
      spend: api.get(SpendGauge),
    }),
  );
  const { port: opsPort, url: opsUrl } = await listen(ops, server.host, server.opsPort);

  reloader?.start();
  const stop = async () => {
    await drain.run(api.getHttpServer());
    await Promise.all([ops.close(), api.close()]);
    log.info({}, 'stopped');
    await logOutput.finish(LAST_LINES_MS);
    process.exit(0);
  };
  for (const signal of ['SIGTERM', 'SIGINT']) {
    // A terminal and npm may each pass the same signal on, and a second must not cut the drain short.
    process.on(signal, () => drain.started || void stop());
  }

  log.info({ host: server.host, port, opsPort }, 'listening');
  return { apiUrl, opsUrl };
}
