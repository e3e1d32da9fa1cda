import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { sleepingPod } from '../tests/support/gauges';
import { verdict } from './probes';
import { type IGround, showGauges, UNSCHEDULED, withGround } from './watched-lab';

const CHANGES = 40;
const TARGET_MS = 100;

/** Runs in the page. It gives the time at the end of the first frame that shows another figure. */
function nextFrame(): { time: Promise<number> } {
  const figure = document.querySelector('#slipway-sidebar [data-resource=pods] button')!;
  const time = new Promise<number>(resolve => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(Date.now());
        port2.postMessage(null);
      });
    });
    observer.observe(figure, { subtree: true, characterData: true, childList: true });
  });
  return { time };
}

async function measure({ profile, admin, start, openTab }: IGround, watched: 'quota' | 'pods') {
  if (watched === 'quota') {
    profile.setQuota({ pods: '100', 'requests.cpu': '100' });
  }
  const { page } = await showGauges(await openTab(await start()));
  const kubectl = spawn('kubectl', ['-n', profile.name, 'get', watched, '--watch-only']);
  await sleep(3000);
  const delays: Record<string, number[]> = { kubectl: [], pixel: [], more: [] };
  for (let change = 0; change <= CHANGES; change += 1) {
    const probe = await page.evaluateHandle(nextFrame);
    const printed = once(kubectl.stdout, 'data').then(() => Date.now());
    const spec = sleepingPod({ cpu: '100m' }, UNSCHEDULED);
    const began = Date.now();
    await admin.create('pods', { metadata: { name: `pod-${change}` }, spec });
    const [line, pixel] = await Promise.all([printed, probe.evaluate(({ time }) => time)]);
    if (change) {
      delays.kubectl.push(line - began);
      delays.pixel.push(pixel - began);
      delays.more.push(pixel - line);
    }
    await sleep(300 + ((change * 37) % 200));
  }
  kubectl.kill();
  const at = (name: string, share: number) =>
    delays[name].toSorted((a, b) => a - b)[Math.round((CHANGES - 1) * share)];
  console.log(
    `  kubectl get ${watched} --watch ${at('kubectl', 0.5)} ms, the pixel ${at('pixel', 0.5)} ms; ` +
      `more by ${at('more', 0.5)} ms, and by ${at('more', 0.95)} ms at the 95th percentile: ` +
      verdict(at('more', 0.95) <= TARGET_MS)
  );
}

async function main(): Promise<void> {
  console.log(
    `\nFrom creating a pod (medians of ${CHANGES}; target: at most ${TARGET_MS} ms more)`
  );
  await withGround(ground => measure(ground, 'quota'));
  await withGround(ground => measure(ground, 'pods'));
}

void main();
