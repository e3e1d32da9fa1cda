import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { Facts } from '../../src/contract/facts';
import type { Notebook } from '../../src/contract/notebook';
import { readCases } from '../support/cases';
import { REPOSITORY, VENV } from '../support/project';

test("the analysis says exactly what the gateway's schema describes", () => {
  const sources = ['splitting.txt', 'state.txt', 'frameworks.txt']
    .flatMap(readCases)
    .flatMap(({ files }) => (files['n.ipynb'] as Notebook).cells.map(cell => cell.source));
  const zipapp = path.join(REPOSITORY, 'jupyterlab_slipway/bundled/analysis.pyz');
  const input = `${JSON.stringify([...sources, '', 'x = (', '\0'])}\n`;
  const answer = execFileSync(path.join(VENV, 'bin/python'), [zipapp], { input, encoding: 'utf8' });
  const facts: unknown = JSON.parse(answer.replace(/^\s*facts /, ''));
  expect(
    z
      .array(Facts)
      .length(sources.length + 3)
      .parse(facts)
  ).toEqual(facts);
});
