const project = (displayName, testMatch) => ({
  displayName,
  testMatch,
  testEnvironment: '<rootDir>/test/support/environment.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.[jt]s$': [
      '@swc/jest',
      {
        jsc: {
          target: 'esnext',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      },
    ],
  },
  modulePathIgnorePatterns: ['<rootDir>/dist', '<rootDir>/.tools'],
  moduleNameMapper: {
    '^#simulator$': '<rootDir>/apps/simulator/src/index.ts',
    '^#(auth|cache|catalog|chat|circuit|config|conversation|core|failover|guards|ops|protocol|providers|ratelimit|redis|telemetry)$':
      '<rootDir>/libs/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
});

const tier = (name) => project(name, [`<rootDir>/test/${name}/**/*.spec.ts`]);

export default {
  testTimeout: 60_000,
  // The tests mostly wait for servers, so they gain from more workers than a small machine has cores.
  maxWorkers: 3,
  maxConcurrency: 12,
  // ioredis waits up to two seconds for a closed socket, and a large heap takes time to free.
  workerGracefulExitTimeout: 5000,
  projects: [
    project('unit', ['<rootDir>/{apps,libs}/**/*.spec.ts']),
    { ...tier('e2e'), globalSetup: '<rootDir>/test/support/bundle-gateway.js' },
    ...['integration', 'slow', 'agents', 'deploy'].map(tier),
  ],
};
