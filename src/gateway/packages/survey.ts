import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inflateSync } from 'node:zlib';
import type { V1Job, V1Pod } from '@kubernetes/client-node';
import * as z from 'zod';
import { Survey } from '../../contract/packages';
import type { Step } from '../../contract/plan';
import { withBurst } from '../../core/burst/steps';
import { observePod } from '../../core/kubernetes/diagnosis';
import { SURVEY_SECONDS, surveyJob } from '../../core/packages/survey-job';
import { Catalogue } from '../burst/catalogue';
import type { IHost } from '../host/host';
import { notices } from '../host/notices';
import { orNull } from '../io/faults';
import { type KubernetesClient, tolerating } from '../kubernetes/client';
import { ClusterTarget } from '../targets/cluster/cluster';
import { Workloads } from '../targets/cluster/workloads';
import type { IPerformer, ITarget } from '../targets/target';
import { Note } from './notes';

const Taken = z.object({ time: z.int(), survey: Survey });
/** A full quota or a queue keeps the job from making its pod. */
const POD_APPEARS_MS = 3000;
const NOTICE_MS = 5000;
const PULLING = ['ContainerCreating', 'PodInitializing'];

/** Learns what an image holds, and whether its pods reach an index, by running one for a moment. */
export class Surveyor {
  private constructor(
    private readonly host: IHost,
    private readonly client: KubernetesClient,
    private readonly job: V1Job
  ) {}

  /** For the step on a burst target, or with '' at home. Null where that is this machine. */
  static async of(
    home: ITarget,
    step: Step,
    burst: string,
    variables: Record<string, string>
  ): Promise<Surveyor | null> {
    const place:
      (Pick<IPerformer, 'complete' | 'manifests'> & { client: KubernetesClient }) | null = burst
      ? await Catalogue.of(home, step.burst?.secretsIn ?? null).open(burst)
      : home instanceof ClusterTarget
        ? home
        : null;
    if (!place) {
      return null;
    }
    const plain = await place.complete(withBurst({ ...step, training: null }, burst));
    const attempt = { run: 'survey', step: step.id, attempt: 1 };
    const [[job], script] = await Promise.all([
      place.manifests({ attempt, step: plain, kernel: '', variables: {} }),
      readFile(path.join(home.host.bundled, '..', 'runner', 'packages', 'survey.py'), 'utf8')
    ]);
    return new Surveyor(home.host, place.client, surveyJob(job, script, variables));
  }

  /** Equal for surveys that would find the same. */
  get identity(): string {
    return JSON.stringify([this.client.server.origin, this.client.namespace, this.job]);
  }

  /** Null where no such pod can run now. The step's own will say why. */
  async survey(freshForMs: number): Promise<Survey | null> {
    const note = new Note(this.host, Taken, ['survey', this.identity]);
    const taken = await note.read();
    if (taken && Date.now() - taken.time < freshForMs) {
      return taken.survey;
    }
    const survey = await this.run().catch(orNull);
    await (survey && note.write({ time: Date.now(), survey }));
    return survey ?? taken?.survey ?? null;
  }

  private async run(): Promise<Survey | null> {
    const { client } = this;
    const name = (await client.create('jobs', this.job)).metadata!.name!;
    const { image } = this.job.spec!.template.spec!.containers[0];
    const notice = `Waiting for a pod of ${image}, to learn which packages it has.`;
    const slow = setTimeout(() => notices.emit('notice', notice), NOTICE_MS);
    try {
      const pod = await this.finishedPod(name);
      const said = pod?.status?.containerStatuses?.[0]?.state?.terminated?.message;
      return pod && parseSurvey(said || (await new Workloads(client).log(pod, { tailLines: '1' })));
    } finally {
      clearTimeout(slow);
      await tolerating([403], client.delete('jobs', name));
    }
  }

  private async finishedPod(job: string): Promise<V1Pod | null> {
    for (const began = Date.now(); Date.now() - began < SURVEY_SECONDS * 1000; await sleep(200)) {
      const [pod] = await this.client.list<V1Pod>('pods', { labelSelector: `job-name=${job}` });
      if (pod ? isStuck(pod) : Date.now() - began > POD_APPEARS_MS) {
        return null;
      }
      if (pod && observePod(pod, Date.now()).phase === 'ended') {
        return pod;
      }
    }
    return null;
  }
}

function parseSurvey(said: string): Survey | null {
  try {
    const packed = Buffer.from(said.replace(/^survey /, ''), 'base64');
    return Survey.parse(JSON.parse(inflateSync(packed, { maxOutputLength: 1 << 20 }).toString()));
  } catch {
    return null; // The image has no Python 3.9.
  }
}

function isStuck({ status }: V1Pod): boolean {
  const waits = status?.containerStatuses?.flatMap(({ state }) => state?.waiting?.reason ?? []);
  return Boolean(
    status?.conditions?.some(({ reason }) => reason === 'Unschedulable') ||
    waits?.some(reason => !PULLING.includes(reason))
  );
}
