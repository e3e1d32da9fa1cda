import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { notebook, parameters, step } from '../support/notebooks';
import { ODD_TEXT } from '../support/odd-text';
import { Project } from '../support/project';
import { LONG } from '../support/tiers';

test(
  'markup, quotes, shell and template syntax stay text from the command line to the store',
  LONG,
  async () => {
    const file = `${ODD_TEXT}.ipynb`;
    const compute = { env: [{ name: 'ODD', value: ODD_TEXT }] };
    const cells = [
      parameters('name = ""'),
      step(ODD_TEXT, 'import os\nopen(name, "w").write(name)\nodd = os.environ["ODD"]'),
      step('read', 'print(open(name).read(), odd, sep="\\n")')
    ];
    const project = new Project({ [file]: notebook(cells, { slipway: { version: 1, compute } }) });
    expect(await project.output('run', file, '--param', `name=${ODD_TEXT}`)).toBe(
      `${ODD_TEXT}\n${ODD_TEXT}\n`
    );
    const [{ id }] = await project.json('runs');
    expect(await project.json('artifacts', id)).toContainEqual(
      expect.objectContaining({ name: ODD_TEXT, step: ODD_TEXT })
    );
    const made = readdirSync(project.top, { recursive: true, withFileTypes: true });
    expect(made.filter(({ name }) => name === 'ran')).toEqual([]);
  }
);
