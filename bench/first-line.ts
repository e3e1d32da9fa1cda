import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { IMAGES, Profile } from '../tests/support/cluster';
import { Jupyter } from '../tests/support/jupyter';
import { notebook } from '../tests/support/notebooks';
import { compare, type Side } from './compare';

const FIRST_LINE = 'import time; print(time.time() * 1000)';
/** Long enough for the pod to finish undisturbed. The random part avoids keeping step with the kubelet's loops. */
const rest = () => sleep(2500 + Math.random() * 1000);

async function main(): Promise<void> {
  const profile = await Profile.create();
  const project = profile.project({});
  const jupyter = await Jupyter.start(project);
  await jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });

  /** Pods share this machine's clock, so the first line simply prints the time. */
  const untilFirstLine =
    (start: () => Promise<string>): Side =>
    async () => {
      const began = Date.now();
      const job = await start();
      await rest();
      profile.kubectl('wait', `job/${job}`, '--for=condition=Complete', '--timeout=60s');
      const printed = Number(profile.kubectl('logs', `job/${job}`));
      await sleep(1000);
      return printed - began;
    };

  try {
    for (const [image, kind] of [
      [IMAGES.notebook, 'with IPython'],
      [IMAGES.plain, 'without IPython']
    ]) {
      const document = notebook([FIRST_LINE], { slipway: { compute: { image } } });
      project.write({ 'n.ipynb': document });
      await compare(`From Run to the first line of user code, image ${kind}`, 11, 1.5, {
        'kubectl create job': untilFirstLine(async () => {
          const name = `bare-${randomUUID()}`;
          await project.start('kubectl', [
            'create',
            'job',
            name,
            '--image',
            image,
            '--',
            'python3',
            '-c',
            FIRST_LINE
          ]).done;
          return name;
        }),
        // The two requests that the Run button makes.
        'Run in JupyterLab': untilFirstLine(async () => {
          const request = { path: 'n.ipynb', notebook: document, target: 'cluster' };
          await jupyter.call('POST', 'plan', request);
          return (await jupyter.call('POST', 'runs', { ...request, requestId: randomUUID() })).id;
        }),
        'jupyter slipway run': untilFirstLine(() =>
          project.detach('n.ipynb', '--target', 'cluster')
        )
      });
    }
  } finally {
    await jupyter.stop();
    profile.remove();
  }
}

void main();
