import { notebook, parameters } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { compare, timed } from './compare';

const cells = Array.from(
  { length: 9 },
  (_, index) => `total += sum(range(${index} * 1000))\nprint(total)`
);
const project = new Project({ 'n.ipynb': notebook([parameters('total = 0'), ...cells]) });

async function papermill(): Promise<void> {
  const { status, stderr } = await project.start('papermill', [
    'n.ipynb',
    'a.ipynb',
    '-p',
    'total',
    '1'
  ]).done;
  if (status !== 0) {
    throw new Error(stderr);
  }
}

void compare('A notebook of ten cells, whole command', 15, 1, {
  papermill: timed(papermill),
  'jupyter slipway run': timed(() =>
    project.output('run', 'n.ipynb', '--output', 'b.ipynb', '--param', 'total=1')
  )
});
