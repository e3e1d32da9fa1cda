import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Job } from '@kubernetes/client-node';
import { batchJob, sleepingPod } from '../tests/support/gauges';
import { longestTask, peakMegabytes, verdict, watchTasks } from './probes';
import { type IGround, showGauges, UNSCHEDULED, withGround } from './watched-lab';

const SIZES = [100, 1000];
const PODS_IN_JOB = 5;
const AT_ONCE = 8;
const CHURN_SECONDS = 60;
const CHURN_PAUSE_MS = 200;
const TARGET_MB = 200;
const TARGET_MS = 100;

/** With its variables it is some 6 kB, as a training's pod is. */
function trainingPod() {
  const pod = sleepingPod({ cpu: '500m', memory: '1Gi', 'nvidia.com/gpu': '1' }, UNSCHEDULED);
  const env = Array.from({ length: 30 }, (_, at) => ({ name: `V${at}`, value: 'x'.repeat(60) }));
  return { ...pod, containers: [{ ...pod.containers[0], env }] };
}

async function addPod({ admin }: IGround, { metadata }: V1Job, index: number, name: string) {
  const owner = { apiVersion: 'batch/v1', kind: 'Job', name: metadata!.name, uid: metadata!.uid };
  await admin.create('pods', {
    metadata: {
      name,
      labels: { 'job-name': metadata!.name },
      annotations: { 'batch.kubernetes.io/job-completion-index': String(index) },
      ownerReferences: [{ ...owner, controller: true }]
    },
    spec: trainingPod()
  });
  for (const reason of ['Scheduled', 'Pulled', 'Started']) {
    const involvedObject = { kind: 'Pod', namespace: admin.namespace, name };
    const message = `${reason} ${name}, in a sentence as long as one of the kubelet's tends to be`;
    await admin.create('events', {
      metadata: { name: `${name}.${reason}`.toLowerCase() },
      involvedObject,
      reason,
      message
    });
  }
}

/** The Job controller makes 20 pods a second, so it is kept out and the pods are made here. */
async function fill(ground: IGround, count: number): Promise<V1Job[]> {
  const jobs: V1Job[] = [];
  let next = 0;
  const work = async () => {
    while (next < count) {
      const name = `training-${(next += 1)}`;
      const wanted = batchJob(name, PODS_IN_JOB, trainingPod(), {
        managedBy: 'bench.invalid/none'
      });
      const job = (await ground.admin.create('jobs', wanted)) as V1Job;
      jobs.push(job);
      for (let index = 0; index < PODS_IN_JOB; index += 1) {
        await addPod(ground, job, index, `${name}-${index}`);
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return jobs;
}

async function measure(ground: IGround, count: number): Promise<void> {
  const { profile, admin } = ground;
  const jobs = await fill(ground, count);
  profile.setQuota({ pods: '10k', 'requests.cpu': '10k', 'requests.nvidia.com/gpu': '10k' });
  const jupyter = await ground.start();
  const began = performance.now();
  await jupyter.call('GET', 'resources');
  const loaded = Math.round(performance.now() - began);

  const lab = await ground.openTab(jupyter);
  // JupyterLab's own start is not at issue.
  await sleep(5000);
  const tasks = await lab.page.evaluateHandle(watchTasks);
  await showGauges(lab);
  await lab.execute('slipway:open-dashboard');
  await lab.sidebar.locator('[data-resource=pods] > button').click();
  await lab.sidebar.locator('.jp-slipway-JobRow').first().waitFor({ state: 'attached' });
  const end = Date.now() + CHURN_SECONDS * 1000;
  for (let turn = 0; Date.now() < end; turn += 1) {
    const job = jobs[turn % count];
    const round = Math.floor(turn / count);
    const nameIn = (of: number) => `${job.metadata!.name}-0${of ? `-${of}` : ''}`;
    await admin.delete('pods', nameIn(round));
    await addPod(ground, job, 0, nameIn(round + 1));
    await sleep(CHURN_PAUSE_MS);
  }

  const peak = peakMegabytes(jupyter.gatewayPid());
  const durations = await tasks.jsonValue();
  console.log(
    `  ${count * PODS_IN_JOB} pods, ${count} jobs: read in ${loaded} ms; ` +
      `the gateway's peak ${peak} MB, ${verdict(peak <= TARGET_MB)}; ` +
      `the longest task ${longestTask(durations)}, ${verdict(Math.max(0, ...durations) <= TARGET_MS)}`
  );
}

async function main(): Promise<void> {
  console.log(`\nA large namespace (targets: ${TARGET_MB} MB, and no task over ${TARGET_MS} ms)`);
  for (const count of SIZES) {
    await withGround(ground => measure(ground, count));
  }
}

void main();
