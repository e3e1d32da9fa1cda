import { defineConfig } from '@playwright/test';
import { LAUNCH_OPTIONS } from './browser';

export default defineConfig({
  outputDir: '../test-results',
  timeout: 180_000,
  expect: { timeout: 45_000 },
  workers: 1,
  forbidOnly: true,
  reporter: 'list',
  use: {
    viewport: { width: 1400, height: 860 },
    actionTimeout: 45_000,
    screenshot: 'only-on-failure',
    launchOptions: LAUNCH_OPTIONS
  },
  projects: [
    { name: 'local', testIgnore: ['*cluster.spec.ts', '*kubeflow.spec.ts'] },
    { name: 'cluster', testMatch: '*cluster.spec.ts' },
    // Each step of a real pipeline costs two pods.
    { name: 'kubeflow', testMatch: '*kubeflow.spec.ts', timeout: 1_200_000 }
  ]
});
