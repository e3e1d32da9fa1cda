import { randomUUID } from 'node:crypto';
import type { JobDetail } from '../../src/contract/jobs';
import type { RunDetail } from '../../src/contract/runs';
import type { Preflight } from '../../src/contract/training';
import { Jupyter } from './jupyter';
import { type CellSpec, notebook } from './notebooks';
import type { Project } from './project';

export interface ITraining {
  training?: object;
  compute?: object;
  wait?: boolean;
  retries?: number;
}

/** Trains on a cluster through the routes of a Jupyter server, which are cheap to poll. */
export class User {
  private constructor(
    readonly jupyter: Jupyter,
    private readonly image: string
  ) {}

  static async connect(project: Project, image: string): Promise<User> {
    const jupyter = await Jupyter.start(project);
    const [{ context, namespace }] = (await jupyter.call('GET', 'connection')).contexts;
    await jupyter.call('POST', 'connection', { context, namespace });
    // With no tab listening, the gateway would soon stop following runs.
    void jupyter
      .fetch('GET', 'events')
      .then(response => response.text())
      .catch(() => undefined);
    return new User(jupyter, image);
  }

  preflight(cells: CellSpec[], choices: ITraining = {}): Promise<Preflight> {
    return this.jupyter.call('POST', 'preflight', this.draft(cells, choices));
  }

  /** Two PyTorch nodes as an Indexed Job, unless the choices say otherwise. Returns the run's id. */
  async train(cells: CellSpec[], choices: ITraining = {}): Promise<string> {
    const request = { ...this.draft(cells, choices), requestId: randomUUID() };
    return (await this.jupyter.call('POST', 'runs', request)).id;
  }

  run(id: string): Promise<RunDetail> {
    return this.jupyter.call('GET', `runs/${id}`);
  }

  async log(id: string, rank = 0): Promise<string> {
    const { entries } = await this.jupyter.call('GET', `runs/${id}/log?rank=${rank}`);
    return entries.map(({ text }: { text: string }) => text).join('');
  }

  act(id: string, action: 'cancel' | 'suspend' | 'resume') {
    return this.jupyter.call('POST', `runs/${id}/${action}`, { requestId: randomUUID() });
  }

  job(kind: string, name: string): Promise<JobDetail> {
    return this.jupyter.call('GET', `jobs/${kind}/${name}`);
  }

  private draft(cells: CellSpec[], { training, compute, retries, wait }: ITraining) {
    return {
      path: 'resnet.ipynb',
      notebook: notebook(cells),
      target: 'cluster',
      wait,
      train: {
        training: { framework: 'pytorch', nodes: 2, kind: 'job', ...training },
        compute: { image: this.image, ...compute },
        retries
      }
    };
  }
}

/** A cell that says so, and then holds its pod until it is stopped. */
export const WORKS_FOR_EVER =
  'import os, time\nprint("working as", os.environ.get("RANK"))\ntime.sleep(3600)';
export const SAYS_ITS_RANK = 'import os\nprint("rank", os.environ["RANK"])';
