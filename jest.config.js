const project = (displayName, testMatch) => ({
  displayName,
  testMatch,
  testEnvironment: 'node',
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

export default {
  testTimeout: 60_000,
  // The tests mostly wait for servers, so they gain from more workers than a small machine has cores.
  maxWorkers: 3,
  maxConcurrency: 12,
  projects: [
    project('unit', ['<rootDir>/{apps,libs}/**/*.spec.ts']),
    ...['integration', 'e2e', 'slow', 'agents', 'deploy'].map((tier) =>
      project(tier, [`<rootDir>/test/${tier}/**/*.spec.ts`]),
    ),
  ],
};
