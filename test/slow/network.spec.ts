import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { createServer } from 'node:tls';
import { beforeAll, expect, it } from '@jest/globals';
import { makeCertificate } from '../support/certificate.js';
import {
  helloFrom,
  onCleanup,
  readReply,
  simulated,
  startGateway,
  startSimulator,
} from '../support/index.js';
import { startProxy } from '../support/proxy.js';

let config, certificate, remoteHost;

// The simulator behind TLS, under a name that only the test's proxy has to find.
beforeAll(async () => {
  const simulator = await startSimulator();
  const files = await makeCertificate();
  certificate = files.certificate;
  const front = createServer(
    { cert: readFileSync(certificate), key: readFileSync(files.key) },
    (socket) => {
      socket
        .on('error', () => undefined)
        .pipe(connect(Number(new URL(simulator.url).port), '127.0.0.1'))
        .pipe(socket);
    },
  );
  await once(front.listen(0, '127.0.0.1'), 'listening');
  onCleanup(() => front.close());
  remoteHost = `provider.localhost:${front.address().port}`;
  config = {
    ...simulated(simulator, { remote: 'openai', local: 'ollama' }),
    retry: { attempts: 1 },
  };
  config.providers.remote.baseUrl = config.providers.remote.baseUrl.replace(
    simulator.url,
    `https://${remoteHost}`,
  );
});

const ask = async (gateway, model) => readReply(await gateway.chat({ model }));

it('reaches a provider through HTTPS_PROXY under a private CA, and a loopback one directly', async () => {
  const proxy = await startProxy();
  const gateway = await startGateway(config, {
    env: { HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: certificate },
  });
  expect((await ask(gateway, 'remote')).text).toBe(helloFrom('remote'));
  expect((await ask(gateway, 'local')).text).toBe(helloFrom('local'));
  expect(proxy.targets).toEqual([remoteHost]);
});

it("uses a provider's own proxy, and refuses a certificate that it does not trust", async () => {
  const proxy = await startProxy();
  const gateway = await startGateway({
    ...config,
    providers: { ...config.providers, remote: { ...config.providers.remote, proxy: proxy.url } },
  });
  expect((await ask(gateway, 'remote')).status).toBe(503);
  expect(proxy.targets).toEqual([remoteHost]);
  const { failures } = await gateway.until(() => gateway.logs.find(({ msg }) => msg === 'request'));
  expect(failures[0].cause).toContain('SELF_SIGNED');
});
