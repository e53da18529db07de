import { expect, it } from '@jest/globals';
import { simulated, startGateway, startHttpServer, startSimulator } from '../support/index.js';

const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';

async function traceOneFailover(env) {
  const [simulator, collector] = await Promise.all([startSimulator(), startHttpServer()]);
  const config = simulated(simulator, { a: 'openai', b: 'anthropic' }, { default: ['a', 'b'] });
  const gateway = await startGateway(config, {
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...env },
  });
  simulator.script('a', { fault: 'overloaded' });
  simulator.script('b', { usage: { input: 12, output: 7 } });
  await gateway.chat(
    { messages: [{ role: 'user', content: 'private words' }] },
    { traceparent: `00-${TRACE_ID}-00f067aa0ba902b7-01` },
  );
  // Stopping sends what is still batched.
  await gateway.stop();
  return { exports: collector.requests, line: gateway.logs.find(({ msg }) => msg === 'request') };
}

const plain = (attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

it("gives a request a span in the caller's trace, and each attempt a span with the gen_ai attributes", async () => {
  const { exports, line } = await traceOneFailover({
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_SERVICE_NAME: 'edge',
  });
  const [{ resource, scopeSpans }] = JSON.parse(exports[0].body).resourceSpans;
  const [failed, answered, request] = scopeSpans[0].spans.map((span) => ({
    ...span,
    ...plain(span.attributes),
  }));

  expect(plain(resource.attributes)['service.name']).toBe('edge');
  expect(request).toMatchObject({
    traceId: TRACE_ID,
    parentSpanId: '00f067aa0ba902b7',
    'seawall.outcome': 'fallback',
  });
  expect(failed).toMatchObject({
    name: 'chat gpt-6.2-sol',
    parentSpanId: request.spanId,
    'gen_ai.provider.name': 'openai',
    'error.type': 'api_error',
  });
  expect(answered).toMatchObject({
    'gen_ai.operation.name': 'chat',
    'gen_ai.response.model': 'claude-sonnet-5-6',
    'gen_ai.usage.input_tokens': 12,
    'gen_ai.usage.output_tokens': 7,
  });
  expect(Math.abs(Number(failed.startTimeUnixNano) / 1e6 - Date.now())).toBeLessThan(60_000);
  expect(BigInt(answered.startTimeUnixNano)).toBeGreaterThanOrEqual(
    BigInt(failed.endTimeUnixNano) - 1_000_000n,
  );
  expect([line.traceId, exports[0].body.includes('private words')]).toEqual([TRACE_ID, false]);
});

it('sends protobuf by default', async () => {
  const { exports } = await traceOneFailover();
  expect(exports).toMatchObject([
    { url: '/v1/traces', headers: { 'content-type': 'application/x-protobuf' } },
  ]);
});

it('sends nothing when it is switched off', async () => {
  const { exports, line } = await traceOneFailover({ OTEL_SDK_DISABLED: 'true' });
  expect([exports, line.traceId]).toEqual([[], undefined]);
});

it.each([
  ['traceidratio', 0],
  ['parentbased_traceidratio', 1],
])('under the sampler %s at 0, sends %i batches of a sampled parent', async (sampler, batches) => {
  const env = { OTEL_TRACES_SAMPLER: sampler, OTEL_TRACES_SAMPLER_ARG: '0' };
  expect((await traceOneFailover(env)).exports).toHaveLength(batches);
});
