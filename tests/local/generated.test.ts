import { expect, test } from 'vitest';
import { generatedSteps, runBothWays } from '../support/generated';
import { fc } from '../support/properties';

const NOTEBOOKS = Number(process.env.GENERATED_NOTEBOOKS ?? 6);

test(
  'a notebook that is cut at random prints what it does from top to bottom',
  async () => {
    const isAlike = fc.asyncProperty(generatedSteps, async ({ hasPrelude, steps }) => {
      const { split, whole } = await runBothWays(hasPrelude, steps);
      expect(whole.stderr).toBe('');
      expect([split.status, split.stdout], split.stderr).toEqual([0, whole.stdout]);
    });
    // Shrinking would take hundreds of runs; a case is short enough to read as it is.
    await fc.assert(isAlike, { numRuns: NOTEBOOKS, endOnFailure: true });
  },
  NOTEBOOKS * 60_000
);
