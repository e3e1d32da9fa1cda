import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import ignore from 'ignore';
import { expect, onTestFinished, test } from 'vitest';
import { IgnoreRules } from './ignore-rules';

const textOf = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map(all => all.join(''));

test('the sieve lets no ignored file or folder through', () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'rules-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const rule = textOf('a', 'b', '.', '*', '**/', '?', '[ab]', '/', '\\ ', '\\#', ' ', '+', '!');
  const name = textOf('a', 'b', '.a', ' ', '#', '+');
  fc.assert(
    fc.property(
      fc.array(rule, { maxLength: 3 }),
      fc.array(name, { minLength: 30 }),
      fc.boolean(),
      (lines, names, isFolder) => {
        writeFileSync(path.join(folder, '.gitignore'), lines.join('\n'));
        const [ours, all] = [
          new IgnoreRules(folder, folder),
          ignore({ ignorecase: false }).add(lines)
        ];
        expect(names.filter(each => ours.ignores(path.join(folder, each), isFolder))).toEqual(
          names.filter(each => all.ignores(isFolder ? `${each}/` : each))
        );
      }
    ),
    { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) }
  );
});
