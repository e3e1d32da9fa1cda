import type { Check } from '../../contract/connection';
import { toProblem } from '../../contract/errors';
import type { Input, operations } from '../../contract/operations';
import { TargetName } from '../../contract/runs';
import { artifactHandlers } from '../artifacts/handlers';
import { requireUnpinned } from '../artifacts/pins';
import { burstHandlers } from '../burst/handlers';
import { cellsHandlers } from '../cells/handlers';
import { checkNode } from '../doctor/checks';
import { copyExample } from '../examples/copy';
import { exportHandlers } from '../export/handlers';
import { historyHandlers } from '../history/handlers';
import { resolveUnderRoot } from '../io/files';
import { openLibrary } from '../lineage/open';
import { managedHandlers } from '../managed/handlers';
import { pipelinesHandlers } from '../pipelines/handlers';
import { toPreview } from '../planning/draft';
import { profileHandlers } from '../profiles/handlers';
import { readingsHandlers } from '../readings/handlers';
import { resourcesHandlers } from '../resources/handlers';
import { jobHandlers } from '../resources/job-handlers';
import { bringFiles, saveExecutedNotebook } from '../runs/bring';
import { deleteRun } from '../runs/catalogue';
import { readCurves } from '../runs/curves';
import { announcingDeletion } from '../runs/deletions';
import { describeRun } from '../runs/detail';
import { readExecutedNotebook } from '../runs/journal';
import { readLogPage } from '../runs/log';
import { preflight } from '../runs/preflight';
import { describeIo } from '../runs/step-io';
import { resume, runId, submitAgain, submitDraft } from '../runs/submit';
import { scheduleHandlers } from '../schedules/handlers';
import { secretsHandlers } from '../secrets/handlers';
import { serverHandlers } from '../servers/handlers';
import { servingHandlers } from '../serving/handlers';
import { describeSharing } from '../sharing/sharing';
import type { TensorboardRoutes } from '../tensorboards/handlers';
import { tuningHandlers } from '../tuning/handlers';
import { runUsageHandlers } from '../usage/handlers';
import { volumeHandlers } from '../volumes/handlers';
import type { HandlersOf } from './handlers-of';
import type { Session } from './session';

type Handlers = HandlersOf<typeof operations>;

const NO_CLUSTER: Check = {
  name: 'Cluster',
  status: 'skipped',
  detail: 'None is connected.',
  fix: 'Choose "Connect a cluster" in the Slipway panel.'
};

export function createHandlers(session: Session, tensorboards: TensorboardRoutes): Handlers {
  const { cluster, root } = session;
  const team = async () => cluster.require().client;
  const draft = (input: Input<'plan'>) => session.draft(input);
  const namespaceOf = async (target: string) =>
    TargetName.safeParse(target).success ? cluster.require() : session.burstTargets().open(target);

  return {
    connection: async () => cluster.describe(),
    async connect(choice) {
      await cluster.connect(choice);
      session.follow();
      return cluster.describe();
    },
    async disconnect() {
      await cluster.disconnect();
      session.follow();
      return cluster.describe();
    },
    async signIn({ context }) {
      await cluster.signIn(context);
      return cluster.describe();
    },
    async cancelSignIn({ context }) {
      await cluster.cancelSignIn(context);
      return cluster.describe();
    },
    async wake({ store }) {
      await cluster.restore();
      session.follow();
      void cluster.explore();
      if (store) {
        await cluster.current?.target.wake();
      }
      return cluster.describe();
    },
    async mountables({ target }) {
      const { client } = await namespaceOf(target);
      const [secrets, claims] = await Promise.all([
        client.names('secrets'),
        client.names('persistentvolumeclaims')
      ]);
      return { secrets, claims };
    },
    async createClaim(request) {
      await cluster.require().createClaim(request);
      await cluster.explore();
      return cluster.describe();
    },
    async doctor() {
      const checks = await Promise.all(session.trackers().map(([, { target }]) => target.checks()));
      void cluster.explore();
      return [checkNode(), ...checks.flat(), ...(cluster.current ? [] : [NO_CLUSTER])];
    },

    ...profileHandlers(session.host, team),
    ...artifactHandlers(session),
    ...burstHandlers(session),
    ...jobHandlers(cluster),
    ...pipelinesHandlers(session),
    ...exportHandlers(session),
    ...scheduleHandlers(session),
    ...cellsHandlers(session),
    ...resourcesHandlers(session),
    ...readingsHandlers(session),
    ...runUsageHandlers(session),
    ...historyHandlers(session),
    ...secretsHandlers(session),
    ...managedHandlers(cluster),
    ...tuningHandlers(session),
    ...servingHandlers(session),
    ...tensorboards.handlers(),
    ...serverHandlers(cluster),
    ...volumeHandlers(cluster),
    copyExample: async input => ({ path: await copyExample(session.host, root, input) }),
    sharing: async () => describeSharing(cluster),

    plan: async input => toPreview(await draft(input)),
    outline: async ({ path, notebook, split }) =>
      session.planner.outline({ file: await resolveUnderRoot(root, path), root, notebook, split }),
    async preflight(input) {
      const drafted = await draft(input);
      return preflight(
        await session.resolve(input.target),
        drafted,
        runId(drafted.file, 'preflight'),
        input.wait,
        input.engine
      );
    },
    trainingChoices: async ({ target }) => (await namespaceOf(target)).training.choices(),
    submit: input =>
      session.submitOnce(input.requestId, async () =>
        submitDraft(await session.resolve(input.target), await draft(input), {
          requestId: input.requestId,
          reuse: input.reuse,
          waits: input.wait,
          engine: input.engine,
          experiment: input.experiment
        })
      ),
    runAgain: ({ id, requestId, parameters, withoutDeploy }) =>
      session.submitOnce(requestId, async () =>
        submitAgain(await session.run(id), { requestId, withoutDeploy }, parameters)
      ),
    resume: ({ id, requestId }) =>
      session.submitOnce(requestId, async () => resume(await session.run(id), { requestId })),

    async runs({ search, limit }) {
      const lists = await Promise.all(
        session.trackers().map(async ([target, tracker]) => ({
          target,
          ...(await tracker.list(search, limit + 1))
        }))
      );
      const runs = lists.flatMap(list => list.runs).sort((a, b) => b.created - a.created);
      return {
        runs: runs.slice(0, limit),
        more: runs.length > limit,
        problems: lists.flatMap(({ target, problem }) => (problem ? { target, ...problem } : []))
      };
    },
    run: async ({ id, step }) => describeRun(await session.run(id), root, step),
    log: async ({ id, ...wanted }) => readLogPage(await session.run(id), wanted),
    stepIo: async ({ id, step }) => ({ steps: await describeIo(await session.run(id), step) }),
    curves: async ({ id, step, rank }) => readCurves(await session.run(id), step, rank),
    executedNotebook: async ({ id, abridged }) =>
      readExecutedNotebook(await session.run(id), abridged),
    saveNotebook: async ({ id }) => ({
      path: await saveExecutedNotebook(await session.run(id), root)
    }),
    bringFiles: async input => bringFiles(await session.run(input.id), root, input),
    async cancel({ id }) {
      const run = await session.run(id);
      const { summary } = await run.cancel();
      session.changed(run.target, id);
      return summary;
    },
    async suspend({ id }) {
      const run = await session.run(id);
      const { summary } = await run.suspend();
      session.changed(run.target, id);
      return summary;
    },
    async deleteRun({ id }) {
      const { target } = await session.locate(id);
      await announcingDeletion(await target.store(), [id], async () => {
        // Another target's store is not woken for this.
        await requireUnpinned(session.library(), id).catch((error: unknown) =>
          toProblem(error).code === 'asleep'
            ? requireUnpinned(openLibrary([target]), id)
            : Promise.reject(error)
        );
        await deleteRun(target, id);
      });
      session.changed(target, id);
      return {};
    }
  };
}
