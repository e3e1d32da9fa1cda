import { type Kernel, KernelManager, ServerConnection } from '@jupyterlab/services';
import { setTimeout as sleep } from 'node:timers/promises';
import { CellsPage, KernelAnswer, type KernelQuestion, Meeting } from '../../src/contract/cells';
import { kernelExpression } from '../../src/core/cells/expression';
import { isActive } from '../../src/core/runs/state';
import { type Jupyter, TOKEN } from './jupyter';
import { type CellSpec, notebook } from './notebooks';

/** A real kernel, whose cells are sent away and brought back by the calls that the browser makes. */
export class LiveKernel {
  private constructor(
    private readonly jupyter: Jupyter,
    private readonly manager: KernelManager,
    readonly connection: Kernel.IKernelConnection
  ) {}

  static async start(jupyter: Jupyter, name = 'python3'): Promise<LiveKernel> {
    const serverSettings = ServerConnection.makeSettings({
      baseUrl: jupyter.url,
      wsUrl: jupyter.url.replace('http', 'ws'),
      token: TOKEN,
      appendToken: true
    });
    const manager = new KernelManager({ serverSettings });
    return new LiveKernel(jupyter, manager, await manager.startNew({ name }));
  }

  async stop(): Promise<void> {
    await this.connection.shutdown();
    this.manager.dispose();
  }

  /** Run a cell here, and return what it prints. */
  async run(code: string): Promise<string> {
    let printed = '';
    const future = this.connection.requestExecute({ code });
    future.onIOPub = ({ content }) => void (printed += 'text' in content ? content.text : '');
    const { content } = await future.done;
    if (content.status === 'error') {
      throw new Error(content.traceback.join('\n'));
    }
    return printed.trim();
  }

  async ask(meeting: Meeting, question: KernelQuestion): Promise<KernelAnswer> {
    const user_expressions = { answer: kernelExpression(meeting, question) };
    const request = { code: '', silent: true, user_expressions };
    const { content } = await this.connection.requestExecute(request).done;
    const { answer } = (content as unknown as { user_expressions: Record<string, never> })
      .user_expressions;
    return KernelAnswer.parse(JSON.parse(answer['data']?.['text/plain'] ?? answer['evalue']));
  }

  /** `id` is the run's, unless the kernel refused. */
  async send(cells: CellSpec[], { target = 'local', metadata = {} } = {}) {
    const selection = {
      path: 'n.ipynb',
      notebook: notebook(cells, metadata),
      cells: [...cells.keys()],
      target
    };
    const meeting = Meeting.parse(await this.jupyter.call('POST', 'cells', selection));
    const answer = await this.ask(meeting, { kind: 'leave' });
    const submit = () =>
      this.jupyter.call('POST', `cells/${meeting.ticket}/run`, {
        ...selection,
        requestId: meeting.ticket
      });
    const id: string = answer.kind === 'packed' ? (await submit()).id : '';
    return { id, answer, submit };
  }

  /** Wait for the run's end. */
  async follow(id: string): Promise<Pick<CellsPage, 'run' | 'events'>> {
    const events: CellsPage['events'] = [];
    for (let place = ''; ; await sleep(100)) {
      const page = CellsPage.parse(await this.jupyter.call('GET', `runs/${id}/cells?${place}`));
      events.push(...page.events);
      place = `attempt=${page.attempt}&offset=${page.offset}`;
      if (!page.more && !isActive(page.run.state)) {
        return { run: page.run, events };
      }
    }
  }

  async bring(id: string, keep: string[] = [], replace: string[] = []): Promise<KernelAnswer> {
    const { run } = await this.follow(id);
    if (run.state !== 'succeeded') {
      throw new Error(`${run.state}: ${run.reason}`);
    }
    const fetch = (body: object) => this.jupyter.call('POST', `runs/${id}/variables`, body);
    const meeting = await fetch({});
    let answer = await this.ask(meeting, { kind: 'arrive', keep, replace });
    if (answer.kind === 'lacks-inputs') {
      await fetch({ addInputsTo: meeting.ticket });
      answer = await this.ask(meeting, { kind: 'arrive', keep, replace });
    }
    await this.jupyter.call('DELETE', `cells/${meeting.ticket}`);
    return answer;
  }

  async runThere(...cells: CellSpec[]): Promise<KernelAnswer> {
    const { id, answer } = await this.send(cells);
    return id ? this.bring(id) : answer;
  }
}
