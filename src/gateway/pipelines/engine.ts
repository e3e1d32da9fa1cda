import { gunzipSync } from 'node:zlib';
import type { V1Pod } from '@kubernetes/client-node';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { RunRecord } from '../../contract/records';
import { notebookName } from '../../core/format';
import type { IKfpRun } from '../../core/pipelines/api';
import { type IWorkflow, RUN_LABEL, sightWorkflow } from '../../core/pipelines/sighting';
import type { IEngineSighting } from '../../core/runs/engine';
import { tolerating } from '../kubernetes/client';
import type { IPlanned } from '../runs/planned';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { Workloads } from '../targets/cluster/workloads';
import { GOES_ON, type IEngine, type IEngineOptions, type IEngineTicket } from '../targets/engine';
import { assemble } from './assemble';
import { equals, type PipelinesClient } from './client';
import { clusterGround } from './ground';
import { layOut, relayProblem } from './layout';

/** A wait shorter than this is ordinary, and not worth reading events for. */
const QUIET_WAIT_MS = 10_000;
const LONGEST_NAME = 80;

/** Runs plans on Kubeflow Pipelines. It follows them by their Workflows, which takes no token. */
export class PipelinesEngine implements IEngine {
  constructor(private readonly target: ClusterTarget) {}

  async admit(planned: IPlanned, options: IEngineOptions): Promise<IEngineTicket> {
    const { target } = this;
    const isChosen = options.choice === 'pipelines';
    const instead = (problem: string): IEngineTicket => {
      if (isChosen) {
        throw new SlipwayError('invalid', problem);
      }
      const note = `Its steps run as jobs that this server starts, not on Pipelines. ${problem}`;
      return { notes: [note], start: null };
    };
    // Where all steps burst, Pipelines would only add a pod at home to each.
    const gainsNothing =
      planned.steps.length === 1 || planned.steps.every(step => step.compute.burst);
    if (!isChosen && (options.choice === 'jobs' || gainsNothing)) {
      return { notes: [], start: null };
    }
    let client: PipelinesClient | null;
    try {
      client = await (isChosen ? target.pipelines.require() : target.pipelines.find());
    } catch (error) {
      if (isChosen || !(error instanceof SlipwayError)) {
        throw error;
      }
      return instead(messageOf(error));
    }
    if (!client) {
      return { notes: [], start: null };
    }
    const access = await target.lastingAccess({ create: false });
    const ground = await clusterGround(target, client.version, access);
    const layout = await layOut(planned, ground, options);
    const problem = relayProblem(layout, ground);
    if (problem) {
      return instead(problem);
    }
    return {
      notes: [],
      start: async (record, plan, isRepeat) => {
        const [store, experiment] = await Promise.all([
          target.store(),
          client.experimentId(record.experiment ?? undefined),
          target.namespace.provideRunner(),
          target.lastingAccess()
        ]);
        const destination = { store, access, place: record.place };
        const { spec, parameters } = await assemble(
          target.host,
          destination,
          planned,
          plan,
          layout,
          {
            run: record.id
          }
        );
        // Pipelines takes no key against repeats, so a repeat looks for the run by its name.
        const name = displayName(record);
        const where = [equals('name', name)];
        const earlier = isRepeat ? (await client.runs({ experiment, where })).items.at(0) : null;
        const body = {
          display_name: name,
          description: `From the notebook ${notebookName(record.source)}`,
          experiment_id: experiment,
          pipeline_spec: spec,
          runtime_config: { parameters }
        };
        return (earlier ?? (await client.json<IKfpRun>('POST', 'runs', { body }))).run_id;
      }
    };
  }

  async sight(id: string, steps: string[]): Promise<IEngineSighting> {
    const { client } = this.target;
    const [workflow, pods] = await Promise.all([
      this.workflow(id),
      client.list<V1Pod>('pods', {
        labelSelector: `${RUN_LABEL}=${id}`,
        fieldSelector: 'status.phase!=Succeeded'
      })
    ]);
    if (!workflow) {
      return this.sightWithoutWorkflow(id);
    }
    const now = Date.now();
    const isLongWait = ({ status, metadata }: V1Pod) =>
      status?.phase === 'Pending' &&
      now - new Date(metadata!.creationTimestamp!).getTime() > QUIET_WAIT_MS;
    const events = pods.some(isLongWait) ? await new Workloads(client).events() : [];
    return sightWorkflow(unpacked(workflow), pods, events, steps, now);
  }

  async stop(id: string): Promise<void> {
    try {
      await (await this.target.pipelines.require()).terminate(id);
    } catch (error) {
      // A cancel must not hang on a token. This is all that Pipelines would do.
      const workflow = await this.workflow(id);
      if (!workflow) {
        throw error;
      }
      const patch = { spec: { activeDeadlineSeconds: 0 } };
      await this.target.client.patch('workflows', workflow.metadata!.name!, patch);
    }
  }

  async remove(id: string): Promise<void> {
    await (await this.target.pipelines.find())?.deleteRun(id);
  }

  async workflow(id: string): Promise<IWorkflow | null> {
    const query = { labelSelector: `${RUN_LABEL}=${id}` };
    const found = await tolerating(
      [403, 404],
      this.target.client.list<IWorkflow>('workflows', query)
    );
    return found?.at(0) ?? null;
  }

  /** Pipelines deletes a Workflow a day after its end. */
  private async sightWithoutWorkflow(id: string): Promise<IEngineSighting> {
    const ended = (cancelled: boolean, reason: string) => ({
      ...GOES_ON,
      end: { cancelled, step: null, reason }
    });
    let run: IKfpRun | null;
    try {
      run = await (await this.target.pipelines.require()).run(id);
    } catch (error) {
      if (!(error instanceof SlipwayError)) {
        throw error;
      }
      return { ...GOES_ON, waits: [{ step: null, reason: error.message, hopeless: false }] };
    }
    if (!run) {
      return ended(true, 'It was deleted from Pipelines.');
    }
    const isStopping = [run, ...(run.state_history ?? [])].some(({ state }) =>
      state?.startsWith('CANCEL')
    );
    return ['SUCCEEDED', 'FAILED', 'CANCELED', 'SKIPPED'].includes(run.state ?? '')
      ? ended(isStopping, 'Pipelines ended it; see its log there, or choose Resume.')
      : { ...GOES_ON, isStopping };
  }
}

/** The id, after the notebook's name where it does not spell that out. Pods get it as an argument. */
function displayName({ id, source }: RunRecord): string {
  const name = notebookName(source).slice(0, LONGEST_NAME);
  const isSafe = /^[\p{L}\p{N} ._-]+$/u.test(name) && !/[^\0-\uffff]/u.test(name);
  return id.startsWith(name.toLowerCase()) || !isSafe ? id : `${name} (${id})`;
}

function unpacked(workflow: IWorkflow): IWorkflow {
  const packed = workflow.status?.compressedNodes;
  const nodes = packed && JSON.parse(gunzipSync(Buffer.from(packed, 'base64')).toString());
  return nodes ? { ...workflow, status: { ...workflow.status, nodes } } : workflow;
}
