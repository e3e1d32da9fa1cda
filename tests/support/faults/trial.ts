import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import type { RunDetail } from '../../../src/contract/runs';
import { keys } from '../../../src/core/store/layout';
import { sha256 } from '../../../src/gateway/io/files';
import { runId } from '../../../src/gateway/runs/submit';
import { notebook, step } from '../notebooks';
import { requireSoundRecords } from './audit';
import { eventually, type Ground } from './ground';
import type { IPlannedRun, Stage } from './schedule';

const RECORD_OF = { recorded: 'run', launched: 'launch', started: 'start', finished: 'result' };

/** One notebook as a user runs it, who presses Run again after an error and Resume after a failure. */
export class Trial {
  /** Its run's, and then that of the run that resumes it. */
  readonly ids: string[];
  /** The errors that its submits met. */
  readonly refusals: string[] = [];
  private isSent = false;
  private readonly file: string;
  private readonly stepNames: string[];

  constructor(
    private readonly ground: Ground,
    readonly plan: IPlannedRun
  ) {
    const { label, steps } = plan;
    const work = (name: string) => `import time, urllib.request
urllib.request.urlopen("${ground.tallyUrl}/${label}/${name}").close()
time.sleep(1)`;
    const begins = 'numbers = list(range(100))\nprint("began")';
    const ends = `with open("sum.txt", "w") as file: file.write(f"${label} {sum(numbers)}")\nprint("ended")`;
    this.stepNames = ['first', 'second'].slice(0, steps);
    const cells = [
      step('first', `${work('first')}\n${begins}`),
      steps === 1 ? ends : step('second', `${work('second')}\n${ends}`)
    ];
    this.file = `${label}.ipynb`;
    ground.project.write({ [this.file]: notebook(cells) });
    this.ids = [this.idFor(label)];
  }

  async submit(): Promise<void> {
    const { label, target, afterMs } = this.plan;
    await sleep(afterMs);
    this.isSent = true;
    const request = { path: this.file, target, requestId: label };
    const { id } = await eventually(
      () =>
        this.ground.jupyter.call('POST', 'runs', request).catch((error: Error) => {
          this.refusals.push(error.message);
          throw error;
        }),
      1000
    );
    expect(id).toBe(this.ids[0]);
  }

  /** Or has ended short of it. It asks the store itself, past the links and the gateway. */
  async hasReached(stage: Stage): Promise<boolean> {
    if (stage === 'sent') {
      return this.isSent;
    }
    const written = await this.store.list(keys.runFolder(this.ids[0])).catch(() => []);
    return written.some(key => [RECORD_OF[stage], 'end'].includes(path.basename(key, '.json')));
  }

  async resume(): Promise<void> {
    const requestId = `${this.plan.label} resumed`;
    this.ids.push(this.idFor(requestId));
    await eventually(() =>
      this.ground.jupyter.call('POST', `runs/${this.ids[0]}/resume`, { requestId })
    );
  }

  /** Its last run has all that Run All gives, and no step ran again unless it had failed. */
  async expectRightResult(): Promise<void> {
    const { jupyter, executions } = this.ground;
    const { label } = this.plan;
    const runs: RunDetail[] = await Promise.all(
      this.ids.map(id => jupyter.call('GET', `runs/${id}`))
    );
    const last = runs.at(-1)!;
    expect(last, label).toMatchObject({
      state: 'succeeded',
      reason: null,
      artifacts: [{ name: 'sum.txt', sha256: sha256(`${label} 4950`) }]
    });
    const { cells } = await jupyter.call('GET', `runs/${last.id}/notebook`);
    const printed = cells.map(({ outputs }: { outputs: { text: string }[] }) =>
      outputs.flatMap(({ text }) => text).join('')
    );
    expect(printed, label).toEqual(['began\n', 'ended\n']);
    for (const [at, name] of this.stepNames.entries()) {
      const times = executions.filter(one => one === `${label}/${name}`).length;
      const allowed = runs[0].steps[at].state === 'failed' ? [1, 2] : [1];
      expect(allowed, `how often ${label}/${name} ran`).toContain(times);
    }
    await Promise.all(this.ids.map(id => requireSoundRecords(this.store, id)));
  }

  private get store() {
    return this.ground.stores[this.plan.target];
  }

  private idFor(requestId: string): string {
    return runId(path.join(this.ground.project.folder, this.file), requestId);
  }
}
