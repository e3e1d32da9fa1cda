import { rmSync } from 'node:fs';
import { notebook, step } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { compare, type Side } from './compare';

const BASELINE = 'save, SHA-256, load';
const SETUP = `import atexit, hashlib, resource, subprocess, sys, time
import numpy as np
atexit.register(lambda: print("peak", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))`;
// A virtual machine hands idle memory back to its host within seconds, and is then several times
// slower to use it. So both sides begin with memory that another process has only just freed.
const MAKE = `data = np.arange(2**27, dtype=float)
subprocess.run([sys.executable, "-c", "b'x' * (3 << 30)"], check=True)
print("at", time.time())`;
const USE = 'print("at", time.time())\nassert data[-1] == 2**27 - 1';
const BY_HAND = `np.save("data.npy", data)
hashlib.sha256(data).hexdigest()
del data
data = np.load("data.npy")`;

const project = new Project({
  'by-hand.py': [SETUP, MAKE, BY_HAND, USE].join('\n'),
  'n.ipynb': notebook([step('make', `${SETUP}\n${MAKE}`), step('use', `${SETUP}\n${USE}`)]),
  'empty.ipynb': notebook([
    step('make', `${SETUP}\n${MAKE.replace('2**27', '2**27 - 1, 2**27')}`),
    step('use', `${SETUP}\n${USE}`)
  ])
});
const peaks = new Map<string, number>();

/** From the end of the cell that makes the array to the start of the one that uses it. */
function gap(name: string, run: () => Promise<string>): Record<string, Side> {
  const measure = async () => {
    const stdout = await run();
    const figures = (label: string) =>
      [...stdout.matchAll(new RegExp(`^${label} (.*)`, 'gm'))].map(match => Number(match[1]));
    peaks.set(name, Math.max(peaks.get(name) ?? 0, ...figures('peak')));
    rmSync(project.home, { recursive: true, force: true, maxRetries: 5 });
    rmSync(`${project.folder}/data.npy`, { force: true });
    const [made, used] = figures('at');
    return (used - made) * 1000;
  };
  return { [name]: measure };
}

void compare('Handing on an array of 1 GiB', 5, 1.3, {
  ...gap(BASELINE, async () => (await project.start('python', ['by-hand.py']).done).stdout),
  ...gap('from step to step', () => project.output('run', 'n.ipynb')),
  ...gap('the same with one number', () => project.output('run', 'empty.ipynb'))
}).then(() => {
  const least = peaks.get(BASELINE)!;
  console.log('Peak memory of one process (target: at most 1.3 times)');
  peaks.forEach((kibibytes, name) =>
    console.log(
      `  ${name.padEnd(28)}${`${Math.round(kibibytes / 1024)} MiB`.padEnd(28)}${(kibibytes / least).toFixed(2)} times`
    )
  );
});
