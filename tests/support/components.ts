import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Port } from '../../src/contract/template';
import { isActive } from '../../src/core/runs/state';
import { toComponent } from '../../src/gateway/export/component';
import type { IHost } from '../../src/gateway/host/host';
import type { IDraft } from '../../src/gateway/planning/draft';
import { Planner } from '../../src/gateway/planning/planner';
import { artifactsOf } from '../../src/gateway/runs/artifacts';
import { readLogPage } from '../../src/gateway/runs/log';
import { submitDraft } from '../../src/gateway/runs/submit';
import { LocalTarget } from '../../src/gateway/targets/local';
import { hostOf } from './host';
import { temporaryFolder } from './notebooks';
import type { Project } from './project';

/**
 * Runs exported steps on this machine, for what happens inside their cells. Each is given the
 * latest outputs that have its inputs' names.
 */
export class Components {
  /** Paths, by a port's name. */
  readonly artifacts = new Map<string, string>();

  private constructor(
    private readonly host: IHost,
    readonly draft: IDraft
  ) {}

  static async of(project: Project, file = 'n.ipynb', parameters = {}): Promise<Components> {
    const host = hostOf(project);
    const planner = new Planner(host);
    const request = { root: '/', split: 'tags', parameters, remote: false } as const;
    const draft = await planner
      .draft({ ...request, file: path.join(project.folder, file) })
      .finally(() => planner.dispose());
    return new Components(host, draft);
  }

  export(step?: string) {
    return toComponent(this.host, this.draft, step);
  }

  async run(name?: string) {
    const { draft, ports, gaps } = await this.export(name);
    const inputs = ports.filter(({ holds }) => holds === 'input');
    const paths = inputs.map(port => [port.of, this.artifacts.get(port.name)]);
    const [step] = draft.steps;
    const env = [
      ...step.compute.env,
      { name: 'SLIPWAY_INPUTS', value: JSON.stringify(Object.fromEntries(paths)) }
    ];
    const steps = [{ ...step, compute: { ...step.compute, env } }];
    const run = await submitDraft(
      new LocalTarget(this.host),
      { ...draft, steps },
      { requestId: randomUUID() }
    );
    let status = await run.settle();
    while (isActive(status.summary.state)) {
      await sleep(50);
      status = await run.settle();
    }
    const made = artifactsOf(run.store, status.records);
    for (const port of ports) {
      const destination = path.join(temporaryFolder(), 'artifact');
      for (const artifact of made) {
        const place = placeIn(port, artifact.name, artifact.type !== null);
        if (place !== null) {
          cpSync(fileURLToPath(artifact.uri), path.join(destination, place));
          this.artifacts.set(port.name, destination);
        }
      }
    }
    const { entries } = await readLogPage(run, { rank: 0, offset: 0 });
    const printed = entries.flatMap(({ kind, text }) => (kind === 'stdout' ? text : [])).join('');
    return { ...status.summary, printed, gaps, ports, made: made.map(artifact => artifact.name) };
  }

  /** All steps in turn, until one fails. */
  async chain() {
    const runs = [];
    for (const { name } of this.draft.steps) {
      runs.push(await this.run(name));
      if (runs.at(-1)!.state !== 'succeeded') {
        break;
      }
    }
    return {
      printed: runs.map(run => run.printed).join(''),
      gaps: runs.flatMap(run => run.gaps),
      failure: runs.at(-1)!.reason
    };
  }
}

function placeIn({ holds, of }: Port, name: string, isVariable: boolean): string | null {
  if (isVariable) {
    return holds === 'variable' && of === name ? '' : null;
  }
  const isInside = holds === 'file' && `${name}/`.startsWith(`${of}/`);
  return isInside ? name.slice(of.length) : holds === 'files' ? name : null;
}
