import { defineConfig } from 'vitest/config';

const tier = (name: string, include: string, testTimeout: number) => ({
  test: {
    name,
    include: [include],
    testTimeout,
    hookTimeout: testTimeout,
    maxConcurrency: 2,
    tags: [{ name: 'long' }],
    expect: { poll: { timeout: Math.max(testTimeout / 3, 60_000), interval: 200 } }
  }
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      tier('unit', 'src/**/*.test.ts', process.env.PROPERTY_RUNS ? 300_000 : 60_000),
      tier('local', 'tests/local/*.test.ts', 90_000),
      tier('cluster', 'tests/cluster/*.test.ts', 300_000),
      // These change the whole cluster, so no other test may be running.
      tier('cluster-alone', 'tests/cluster-alone/*.test.ts', 180_000),
      tier('kubeflow', 'tests/kubeflow/*.test.ts', 600_000),
      tier('long', 'tests/long/*.test.ts', 900_000)
    ]
  }
});
