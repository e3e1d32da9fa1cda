import { setTimeout as sleep } from 'node:timers/promises';
import { IN_CLUSTER } from '../../contract/connection';
import { messageOf, SlipwayError } from '../../contract/errors';
import { LaunchRecord } from '../../contract/records';
import type { IStoreAccess } from '../../core/kubernetes/step-pod';
import { isTerminated, RUN_LABEL } from '../../core/pipelines/sighting';
import { isClosed } from '../../core/runs/logged';
import { type IAttempt, keys } from '../../core/store/layout';
import { LogPrinter } from '../cli/log-printer';
import { say } from '../cli/terminal';
import type { IHost } from '../host/host';
import { memoize } from '../io/memo';
import { watch } from '../kubernetes/watch';
import { requireClearance } from '../runs/preflight';
import { StoredRun, toLaunch } from '../runs/stored-run';
import { FolderStore } from '../stores/folder';
import { S3Store } from '../stores/s3';
import { type IStore, readRecord, writeRecord } from '../stores/store';
import { ClusterTarget } from '../targets/cluster/cluster';
import { directed, Errand } from './errand';

const PAUSE_MS = 1000;
const LONGEST_OUTAGE_MS = 15 * 60_000;
const ESCORT_LEAVES_MS = 3000;

/**
 * Inside a pod of Pipelines: start one attempt's job unless it exists, and print its log until it
 * is over. runner/pipeline has ordered the attempt, and judges it afterwards. Where the job is on
 * a burst target, settling the run keeps its escort going in this process.
 */
export async function relay(host: IHost, given: string[]): Promise<void> {
  const [id, stepId, number, access] = given;
  const errand = Errand.parse(JSON.parse(given[4]));
  const target = new ClusterTarget(
    host,
    { context: IN_CLUSTER },
    { store: storeOfPod(host.env), access: JSON.parse(access) as IStoreAccess, secretSettings: {} }
  );
  const run = (await StoredRun.open(target, id))!;
  const position = run.plan.steps.findIndex(step => step.id === stepId);
  const step = run.plan.steps[position];
  const launch = toLaunch(run.plan, id, step, Number(number));
  const performer = await run.performer(step);
  const pipelineRun = (await run.records()).pipeline!.id!;
  const log = new LogPrinter(run, step.name);

  // Pipelines ends this pod too abruptly for it to act then, but marks its Workflow first.
  const ignore = () => undefined;
  const changed = (workflow: object) =>
    void (isTerminated(workflow) && performer.remove(launch.attempt, step).catch(ignore));
  const selector = `${RUN_LABEL}=${pipelineRun}`;
  const listener = { changed, resync: ignore, trouble: ignore };
  void watch(target.client, 'workflows', selector, listener, new AbortController().signal);

  const decide = memoize(async () => {
    const chosen = await directed(target.client, step, errand);
    // The target may be new to the step, or have changed since its pipeline was made.
    if (chosen.compute.burst) {
      const alone = { ...run.plan, steps: [chosen] };
      (await requireClearance(target, id, alone, run.record.waits || 'later')).forEach(note =>
        say(`Warning: ${note}`)
      );
    }
    return chosen;
  });
  const start = async () => {
    const chosen = await decide();
    await performer.whenThereIsRoom({ ...launch, step: chosen }, async () => {
      await run.launch(chosen, launch.attempt.attempt);
      const { burst } = (await readRecord(run.store, keys.launch(launch.attempt), LaunchRecord))!;
      if (burst) {
        say(`It bursts to "${burst.target}". ${burst.why ?? ''}`.trim());
      } else {
        await target.giveToWorkflow(launch.attempt, pipelineRun);
      }
    });
  };
  const refuse = (error: unknown) =>
    error instanceof SlipwayError && error.code !== 'unreachable'
      ? writeRecord(run.store, keys.end(launch.attempt), {
          reason: error.message,
          lastOutput: '',
          events: []
        })
      : Promise.reject(error);

  let said: string | null = null;
  for (let answeredAt = Date.now(); ; await sleep(PAUSE_MS)) {
    try {
      const { records, stateOf, engine } = await run.settle(target.pollMs);
      const attempt = records.steps[position].attempts[launch.attempt.attempt - 1];
      await log.printNew(isClosed(attempt));
      const { reason } = stateOf(attempt);
      if (reason && reason !== said) {
        say(reason);
      }
      said = reason;
      if (attempt.end) {
        return await (attempt.launch?.burst && letEscortLeave(run.store, launch.attempt));
      }
      if (!attempt.launch && !records.cancelled && !engine?.isStopping) {
        await start().catch(refuse);
      }
      answeredAt = Date.now();
    } catch (error) {
      // Giving up would leave the job with nobody to follow it.
      const mayPass = error instanceof SlipwayError && error.code !== 'not-found';
      if (!mayPass || Date.now() - answeredAt > LONGEST_OUTAGE_MS) {
        throw error;
      }
      say(`${messageOf(error)} Still trying.`);
    }
  }
}

/** It removes its own notes after it has written the end. */
async function letEscortLeave(store: IStore, attempt: IAttempt): Promise<void> {
  const deadline = Date.now() + ESCORT_LEAVES_MS;
  while (Date.now() < deadline && (await store.exists(keys.escort(attempt)))) {
    await sleep(100);
  }
}

function storeOfPod(env: NodeJS.ProcessEnv): IStore {
  const setting = (name: string) => env[`SLIPWAY_RUNNER_${name}`];
  const uri = setting('STORE')!;
  if (setting('SHARED')) {
    process.umask(0o002); // Pods with other user ids write to the same claim.
  }
  return uri.startsWith('s3://')
    ? new S3Store({
        uri,
        endpoint: setting('ENDPOINT')!,
        region: setting('REGION')!,
        accessKey: setting('ACCESS_KEY')!,
        secretKey: setting('SECRET_KEY')!,
        sessionToken: setting('SESSION_TOKEN'),
        ca: setting('CA'),
        keysFrom: "the pipeline's Secret"
      })
    : new FolderStore(uri);
}
