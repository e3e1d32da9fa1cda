import { type Browser, chromium, type Page } from '@playwright/test';
import { Jupyter, writeSettings } from '../tests/support/jupyter';
import { type CellSpec, notebook } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { LAUNCH_OPTIONS } from '../ui-tests/browser';
import { Lab } from '../ui-tests/lab';

const STEPS = 100;
const CELLS_IN_STEP = 10;
const EDITED_STEP = 50;
const KEYSTROKES = 20;
const TARGET_MS = 100;
/** Typing, and typing with pauses in which the panel also asks for a plan. */
const PAUSES_MS = [150, 1000];
/** JupyterLab builds only the cells in sight in the first mode, and all of them in the second. */
const WINDOWING_MODES = ['full', 'contentVisibility'];

const NOTEBOOK = 'jupyterapp.shell.currentWidget.content';

function firstCell(step: number): string {
  const input = step ? `frame_${Math.max(0, step - 1 - (step % 3))}` : '[1.0, 2.0]';
  return `part_${step}_0 = list(${input})`;
}

/** Steps in a chain with branches. Each ends in a short name that one key can complete. */
function longNotebook() {
  const cells: CellSpec[] = [];
  for (let step = 0; step < STEPS; step += 1) {
    cells.push({ source: firstCell(step), tags: [`step:s${step}`] });
    for (let cell = 1; cell < CELLS_IN_STEP - 1; cell += 1) {
      const [own, above] = [cell, cell - 1].map(at => `part_${step}_${at}`);
      cells.push(`${own} = [value * ${cell} for value in ${above}]\nprint(len(${own}))`);
    }
    cells.push(`frame_${step} = part_${step}_${CELLS_IN_STEP - 2}\nw${step} = ${step}`);
  }
  const document = notebook(cells);
  const outputs = [
    { output_type: 'stream', name: 'stdout', text: `${'x'.repeat(79)}\n`.repeat(5) }
  ];
  return { ...document, cells: document.cells.map(cell => ({ ...cell, outputs })) };
}

/** Milliseconds from a key until… */
interface ITimes {
  /** …the end of the next frame, which shows the character: JupyterLab's own delay. */
  typed: number;
  /** …the graph's elements have changed. */
  changed: number;
  /** …the end of the frame that shows them. */
  drawn: number;
}

/** Runs in the page, and waits for the graph's selected row to name `w10`, or to stop naming it. */
function probeNextKey(present: boolean): { times: Promise<ITimes> } {
  const graph = document.querySelector('#slipway-pipeline [role=listbox]')!;
  const afterFrame = () =>
    new Promise<number>(resolve =>
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now());
        port2.postMessage(null);
      })
    );
  const key = new Promise<number>(resolve =>
    document.addEventListener('keydown', event => resolve(event.timeStamp), {
      capture: true,
      once: true
    })
  );
  const change = new Promise<number>(resolve => {
    const observer = new MutationObserver(() => {
      if (graph.querySelector('[aria-selected=true]')!.textContent.includes('w10') === present) {
        observer.disconnect();
        resolve(performance.now());
      }
    });
    observer.observe(graph, { subtree: true, childList: true, characterData: true });
  });
  const moments = Promise.all([key, key.then(afterFrame), change, change.then(afterFrame)]);
  return {
    times: moments.then(([at, typed, changed, drawn]) => ({
      typed: typed - at,
      changed: changed - at,
      drawn: drawn - at
    }))
  };
}

/** Turn `w1` into `w10` and back. The cell's text is new each time, so no analysis is remembered. */
async function type(page: Page, pause: number, keys = KEYSTROKES): Promise<ITimes[]> {
  const all: ITimes[] = [];
  for (let key = 0; key < keys; key += 1) {
    const present = key % 2 === 0;
    const probe = await page.evaluateHandle(probeNextKey, present);
    await page.keyboard.press(present ? '0' : 'Backspace');
    all.push(await probe.evaluate(({ times }) => times));
    await page.evaluate(`void ${NOTEBOOK}.activeCell.model.sharedModel.updateSource(2, 2, 'x')`);
    await page.waitForTimeout(pause);
  }
  return all;
}

interface ITraceEvent {
  name: string;
  tid: number;
  /** In microseconds, like `dur`. */
  ts: number;
  dur?: number;
  args?: { data?: { url?: string; message?: string } };
}

/** The UI thread's tasks that call Slipway's code, send its requests or take in their answers. */
async function ourTasks(browser: Browser, page: Page, work: () => Promise<unknown>) {
  await page.evaluate(`{
    const settings = jupyterapp.serviceManager.serverSettings;
    const send = settings.fetch;
    const stamp = url => url.includes('/slipway/') && console.timeStamp('slipway');
    settings.fetch = request => (stamp(request.url), send(request));
    const { json } = Response.prototype;
    Response.prototype.json = function () { return json.call(this).finally(() => stamp(this.url)); };
  }`);
  await browser.startTracing(page, {
    categories: ['devtools.timeline', 'disabled-by-default-devtools.timeline']
  });
  await work();
  const events: ITraceEvent[] = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const ours = events.filter(
    ({ name, args }) =>
      args?.data?.message === 'slipway' ||
      (name === 'FunctionCall' && args?.data?.url?.includes('jupyterlab-slipway'))
  );
  return events
    .filter(({ name, dur }) => name === 'RunTask' && dur)
    .filter(({ tid, ts, dur }) =>
      ours.some(one => one.tid === tid && one.ts >= ts && one.ts < ts + dur!)
    )
    .map(({ dur }) => dur! / 1000);
}

function report(title: string, times: number[], target?: number): void {
  const sorted = times.toSorted((a, b) => a - b);
  const [low, median, high, most] = [0.25, 0.5, 0.75, 1].map(share =>
    Math.round(sorted[Math.round((sorted.length - 1) * share)])
  );
  const verdict = target === undefined ? '' : median <= target ? ', met' : ', MISSED';
  console.log(`  ${title.padEnd(40)}${median} ms (${low} to ${high}), at most ${most}${verdict}`);
}

async function measure(browser: Browser, windowingMode: string): Promise<void> {
  const project = new Project({ 'long.ipynb': longNotebook() });
  writeSettings(project, '@jupyterlab/notebook-extension:tracker', { windowingMode });
  const jupyter = await Jupyter.start(project);
  const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
  page.setDefaultTimeout(300_000);
  try {
    const lab = new Lab(page, jupyter);
    await lab.open();
    await lab.execute('docmanager:open', { path: 'long.ipynb' });
    await lab.show('pipeline');
    await lab.step(lab.pipeline, 's0').waitFor();
    if (windowingMode !== 'full') {
      const isBuilt = `${NOTEBOOK}.widgets.every(cell => !cell.isPlaceholder())`;
      await page.waitForFunction(isBuilt, null, { polling: 1000 });
    }
    await lab.step(lab.pipeline, `s${EDITED_STEP}`).click();
    await lab.editCell(EDITED_STEP * CELLS_IN_STEP, `# \n${firstCell(EDITED_STEP)}\nw1`);
    await page.keyboard.press('ControlOrMeta+End');
    await type(page, PAUSES_MS[0], 10);

    console.log(`Windowing mode "${windowingMode}"`);
    for (const pause of PAUSES_MS) {
      const times = await type(page, pause);
      const of = (moment: keyof ITimes) => times.map(one => one[moment]);
      report(`pauses of ${pause} ms: character drawn`, of('typed'));
      report(`pauses of ${pause} ms: graph changed`, of('changed'));
      report(`pauses of ${pause} ms: graph drawn`, of('drawn'), TARGET_MS);
    }
    report(
      "tasks with Slipway's code",
      await ourTasks(browser, page, () => type(page, PAUSES_MS[1], 6))
    );
  } finally {
    await Promise.all([page.close(), jupyter.stop()]);
  }
}

async function main(): Promise<void> {
  console.log(
    `\nTyping in a notebook of ${STEPS * CELLS_IN_STEP} cells and ${STEPS} steps (median and quartiles of ${KEYSTROKES}; target: ${TARGET_MS} ms)`
  );
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  try {
    for (const mode of WINDOWING_MODES) {
      await measure(browser, mode);
    }
  } finally {
    await browser.close();
  }
}

void main();
