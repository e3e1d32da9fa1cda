import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { Jupyter } from '../tests/support/jupyter';
import { notebook } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { LAUNCH_OPTIONS } from '../ui-tests/browser';
import { Lab } from '../ui-tests/lab';
import { costliestTask, longestTask, verdict, watchTasks } from './probes';

const LINES = 1_000_000;
const MOVES = 150;
const TARGET_MS = 100;
const PATIENCE = { timeout: 300_000 };

const TRAINING = `for first in range(0, ${LINES}, 100):
    print("\\n".join(f"\\x1b[32mINFO\\x1b[0m line {n}: batch done, shard data/part-{n % 977:05}.parquet" for n in range(first, first + 100)))`;

const ENDLESS = 'while True: print("y\\n" * 1000, end="")';

async function main(): Promise<void> {
  const project = new Project({
    'n.ipynb': notebook([TRAINING]),
    'endless.ipynb': notebook([ENDLESS])
  });
  const id = await project.detach('n.ipynb');
  const [jupyter, browser] = await Promise.all([
    Jupyter.start(project),
    chromium.launch(LAUNCH_OPTIONS)
  ]);
  try {
    const lab = new Lab(
      await browser.newPage({ viewport: { width: 1400, height: 1000 } }),
      jupyter
    );
    const { page, log } = lab;
    await lab.open();
    // JupyterLab's own start is not at issue.
    await sleep(5000);
    const report = async (what: string, work: () => Promise<unknown>, hasTarget = true) => {
      const tasks = await page.evaluateHandle(watchTasks);
      const cost = await costliestTask(page, () => work().then(() => sleep(1000)));
      const durations = await tasks.jsonValue();
      const judged = hasTarget ? `, ${verdict(Math.max(0, ...durations) <= TARGET_MS)}` : '';
      console.log(
        `  ${what}: the longest task ${longestTask(durations)}${judged}; the most processor time ${cost} ms`
      );
    };
    const shows = (line: number) => log.getByText(`line ${line}:`).waitFor(PATIENCE);

    console.log(
      `\nA log of a million lines (target: no task over ${TARGET_MS} ms while scrolling)`
    );
    await report(
      'Opening',
      () => lab.execute('slipway:open-run', { id }).then(() => shows(LINES - 1)),
      false
    );
    await log.hover();
    await report('The wheel', async () => {
      for (let move = 0; move < MOVES; move += 1) {
        await page.mouse.wheel(0, -400);
      }
    });
    await report('Jumping from end to end', async () => {
      for (let move = MOVES; move >= 0; move -= 1) {
        await log.evaluate((box, share) => {
          box.scrollTop = share * box.scrollHeight;
          return new Promise(requestAnimationFrame);
        }, move / MOVES);
      }
      await shows(0);
    });
    await report(
      'Searching',
      async () => {
        await lab.runPage
          .getByLabel('Search the log')
          .pressSequentially('line 77777', { delay: 100 });
        await lab.runPage.getByText('11 matching lines', { exact: true }).waitFor(PATIENCE);
      },
      false
    );
    const endless = await project.detach('endless.ipynb');
    await report(
      'Following a cell that prints without end',
      async () => {
        await lab.execute('slipway:open-run', { id: endless });
        await lab.runPage.getByText('lines are not shown').waitFor(PATIENCE);
        await sleep(5000);
      },
      false
    ).finally(() => project.output('cancel', endless));
  } finally {
    await browser.close();
    await jupyter.stop();
  }
}

void main();
