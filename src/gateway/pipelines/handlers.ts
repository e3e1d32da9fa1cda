import type { IPage, pipelinesOperations } from '../../contract/pipelines';
import type { IKfpRun } from '../../core/pipelines/api';
import { toExperiment, toPipeline, toVersion } from '../../core/pipelines/listed';
import type { HandlersOf } from '../server/handlers-of';
import type { Session } from '../server/session';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { RunBrowser } from './browser';
import type { PipelinesClient } from './client';
import { createPodDefault, describePodDefault } from './pod-default';
import { requireRun, retry, startAgain, startVersion } from './starting';

/** The connection to Kubeflow Pipelines, and the operations on what is in it, whoever put it there. */
export function pipelinesHandlers({ cluster }: Session): HandlersOf<typeof pipelinesOperations> {
  const link = () => cluster.require().pipelines;
  const client = () => link().require();
  const browsers = new WeakMap<ClusterTarget, RunBrowser>();
  function browser(): RunBrowser {
    const target = cluster.require();
    browsers.set(target, browsers.get(target) ?? new RunBrowser(target));
    return browsers.get(target)!;
  }

  const starting = new Map<string, Promise<IKfpRun>>();
  /** Requests with one id that overlap share one start. Later ones find its run in Pipelines. */
  async function startOnce(
    requestId: string,
    start: (client: PipelinesClient) => Promise<IKfpRun>
  ) {
    const run =
      starting.get(requestId) ??
      client()
        .then(start)
        .finally(() => starting.delete(requestId));
    starting.set(requestId, run);
    const started = await run;
    return browser().summary(await client(), started);
  }

  async function change(id: string, act: (client: PipelinesClient) => Promise<void>) {
    const found = await client();
    await act(found);
    return browser().summary(found, await requireRun(found, id));
  }

  return {
    pipelinesConnection: async () => link().describe(),
    async setPipelinesCredential(credential) {
      await link().setCredential(credential);
      return link().describe();
    },
    async forgetPipelinesCredential() {
      await link().forgetCredential();
      return link().describe();
    },
    tokenPodDefault: async () => describePodDefault(cluster.require().namespace),
    createTokenPodDefault: async () => createPodDefault(cluster.require().namespace),

    experiments: async paging => mapPage(await (await client()).experiments(paging), toExperiment),
    createExperiment: async ({ name, description }) =>
      toExperiment(await (await client()).createExperiment(name, description)),
    publishedPipelines: async paging =>
      mapPage(await (await client()).pipelines(paging), toPipeline),
    pipelineVersions: async ({ id, ...paging }) =>
      mapPage(await (await client()).versions(id, paging), toVersion),
    startPipelineVersion: async input =>
      startOnce(input.requestId, found => startVersion(found, input)),

    pipelineRuns: async input => browser().list(input),
    pipelineRun: async ({ id }) => browser().detail(id),
    pipelineStepLog: async ({ id, step }) => browser().log(id, step),
    terminatePipelineRun: ({ id }) => change(id, found => found.terminate(id)),
    retryPipelineRun: ({ id }) => change(id, found => retry(found, id)),
    runPipelineAgain: async input => startOnce(input.requestId, found => startAgain(found, input)),
    archivePipelineRun: ({ id }) => change(id, found => found.act(id, 'archive')),
    unarchivePipelineRun: ({ id }) => change(id, found => found.act(id, 'unarchive'))
  };
}

function mapPage<From, To>(page: IPage<From>, convert: (item: From) => To): IPage<To> {
  return { ...page, items: page.items.map(convert) };
}
