// What `helm test` runs. It calls no model, so it costs nothing.
const { API_URL, NEEDS_KEY } = process.env;

async function expectStatus(path, expected) {
  const { status } = await fetch(API_URL + path, { signal: AbortSignal.timeout(10_000) });
  console.log(`GET ${path} with no key: ${status}, expected ${expected}`);
  if (status !== expected) process.exitCode = 1;
}

await expectStatus('/health/ready', 200);
await expectStatus('/v1/models', NEEDS_KEY === 'true' ? 401 : 200);
