import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { Jupyter } from '../tests/support/jupyter';
import { notebook, step } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { LAUNCH_OPTIONS } from '../ui-tests/browser';
import { Lab } from '../ui-tests/lab';
import { longestTask, verdict, watchTasks } from './probes';

const STEPS = 25;
const FILES_IN_STEP = 19;
const MOVES = 300;
const TARGET_MS = 100;

/** Each step reads files of its own, and what the two before it made. */
function chain(): Project {
  const names = (at: number) =>
    Array.from({ length: FILES_IN_STEP - 1 }, (_, n) => `in/${at}-${n}.csv`);
  const steps = Array.from({ length: STEPS }, (_, at) => at);
  const cells = steps.map(at => {
    const reads = [...names(at), ...[at - 1, at - 2].filter(n => n >= 0).map(n => `made-${n}.csv`)];
    const code = `text = "".join(open(name).read()[:9] for name in ${JSON.stringify(reads)})`;
    return step(
      `s${at}`,
      `${code}\nopen("made-${at}.csv", "w").write(text)`,
      {},
      ...(at ? [`prev:s${at - 1}`] : [])
    );
  });
  return new Project({
    'n.ipynb': notebook(cells),
    ...Object.fromEntries(steps.flatMap(names).map(name => [name, name]))
  });
}

async function main(): Promise<void> {
  const project = chain();
  await project.output('run', 'n.ipynb');
  const [{ id }] = await project.json('artifacts', '--limit', '1');
  const [jupyter, browser] = await Promise.all([
    Jupyter.start(project),
    chromium.launch(LAUNCH_OPTIONS)
  ]);
  try {
    const lab = new Lab(
      await browser.newPage({ viewport: { width: 1400, height: 1000 } }),
      jupyter
    );
    const { page } = lab;
    await lab.open();
    await lab.execute('slipway:open-artifact', { id });
    // JupyterLab's own start is not at issue.
    await sleep(5000);
    const report = async (what: string, work: () => Promise<unknown>, hasTarget = true) => {
      const tasks = await page.evaluateHandle(watchTasks);
      await work();
      await sleep(1000);
      const durations = await tasks.jsonValue();
      console.log(
        `  ${what}: the longest task ${longestTask(durations)}${hasTarget ? `, ${verdict(Math.max(0, ...durations) <= TARGET_MS)}` : ''}`
      );
    };
    const nodes = page.locator('.jp-slipway-LineageNode');
    console.log(`\nA large lineage (target: no task over ${TARGET_MS} ms while panning)`);
    await report(
      'Opening',
      () =>
        page
          .getByRole('tab', { name: 'Lineage' })
          .click()
          .then(() => nodes.first().waitFor({ state: 'attached' })),
      false
    );
    const { x, y, width, height } = (await page
      .locator('.jp-slipway-Lineage-frame')
      .boundingBox())!;
    const pan = async () => {
      await page.mouse.move(x + width / 2, y + height / 2);
      await page.mouse.down();
      for (let move = 0; move < MOVES; move += 1) {
        await page.mouse.move(
          x + (width / 2) * (1 + 0.8 * Math.sin(move / 15)),
          y + (height / 2) * (1 + 0.8 * Math.sin(move / 23))
        );
      }
      await page.mouse.up();
    };
    const count = await nodes.count();
    await report(`Panning ${count} nodes`, pan);
    await report('Zooming out to all of them', () => lab.press(lab.runPage, 'Fit'), false);
    await report('Panning with all in sight', pan);
  } finally {
    await browser.close();
    await jupyter.stop();
  }
}

void main();
