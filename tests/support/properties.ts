import fc from 'fast-check';

// Seeded, so that a failure can be repeated. `npm run test:long` asks for many more runs.
fc.configureGlobal({ seed: 20261225, numRuns: Number(process.env.PROPERTY_RUNS ?? 200) });

export { fc };
