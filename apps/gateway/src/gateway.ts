import { Authenticator } from '#auth';
import { Breakers } from '#circuit';
import { LiveConfig, type Config } from '#config';
import { ConfigReloader, Drain, OpsModule, type ConfigSource, type SimulatorControls } from '#ops';
import { SpendGauge, UsageLedger } from '#ratelimit';
import { Fleet } from '#redis';
import { createLog } from '#telemetry';
import { createApiApplication, createOpsApplication, listen } from './applications.js';
import { tuneGarbageCollector } from './garbage-collector.js';
import { GatewayModule } from './gateway.module.js';

export interface Addresses {
  readonly apiUrl: string;
  readonly opsUrl: string;
}

interface Options {
  /** The file to follow, if the config came from one. */
  readonly source?: ConfigSource;
  readonly simulator?: SimulatorControls;
}

/** Opens both ports, and serves until SIGTERM or SIGINT has drained the replica. */
export async function runGateway(
  initial: Config,
  { source, simulator }: Options,
): Promise<Addresses> {
  tuneGarbageCollector();
  const { server } = initial;
  const config = new LiveConfig(initial);
  const log = createLog();

  const api = await createApiApplication(GatewayModule.of(config, log), server);
  const drain = api.get(Drain);
  drain.watch(api.getHttpServer());
  const { port, url: apiUrl } = await listen(api, server.host, server.port);

  const ops = await createOpsApplication(
    OpsModule.of({
      config,
      log,
      apiUrl,
      simulator,
      fleet: api.get(Fleet),
      authenticator: api.get(Authenticator),
      breakers: api.get(Breakers),
      usage: api.get(UsageLedger),
      spend: api.get(SpendGauge),
    }),
  );
  const { port: opsPort, url: opsUrl } = await listen(ops, server.host, server.opsPort);

  if (source) new ConfigReloader(source, config, log).start();
  const stop = async () => {
    await drain.run(api.getHttpServer());
    await Promise.all([ops.close(), api.close()]);
    log.info({}, 'stopped');
    process.exit(0);
  };
  for (const signal of ['SIGTERM', 'SIGINT']) {
    // A terminal and npm may each pass the same signal on, and a second must not cut the drain short.
    process.on(signal, () => drain.started || void stop());
  }

  log.info({ host: server.host, port, opsPort }, 'listening');
  return { apiUrl, opsUrl };
}
