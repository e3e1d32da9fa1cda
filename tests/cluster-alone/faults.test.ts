import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { Ground } from '../support/faults/ground';
import { Round } from '../support/faults/round';
import { describeRound, type ISize, planRounds } from '../support/faults/schedule';
import { LONG } from '../support/tiers';

function suite(seed: string, size: ISize): void {
  let ground: Ground;
  beforeAll(async () => void (ground = await Ground.create()));
  afterAll(() => ground.remove());

  for (const [at, round] of planRounds(seed, size).entries()) {
    const name = `round ${at + 1}: ${round.faults.map(({ kind }) => kind).join(', ')}`;
    test(name, { timeout: 900_000 }, async () => {
      console.log(`FAULT_SEED=${seed}, ${name}\n${describeRound(round)}`);
      console.log((await new Round(ground, round).play()).join('\n'));
    });
  }
}

const { FAULT_SEED } = process.env;

describe('a few runs', () => suite(FAULT_SEED ?? '1', { rounds: 1, runs: 4, faults: 4 }));

describe('a hundred runs', LONG, () =>
  suite(FAULT_SEED ?? randomBytes(3).toString('hex'), { rounds: 12, runs: 9, faults: 3 })
);
