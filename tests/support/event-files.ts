import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from './notebooks';
import { PYTHON } from './project';

const WRITE = `
import sys
from tensorboard.summary import Writer
writer = Writer(sys.argv[1])
for step in range(20):
    writer.add_scalar("loss", 1 / (step + 1), step)
writer.close()
`;
export const EVENT_FILE = 'logs/first try/events.out.tfevents.1';

/** Twenty values of `loss`, as TensorBoard's own writer stores them. */
export function eventBytes(): Buffer {
  const folder = temporaryFolder({});
  execFileSync(PYTHON, ['-c', WRITE, folder], { stdio: 'pipe' });
  return readFileSync(path.join(folder, readdirSync(folder)[0]));
}

/** It needs no TensorBoard where it runs. */
export function cellWritingEvents(): string {
  return [
    'import os',
    `os.makedirs(${JSON.stringify(path.dirname(EVENT_FILE))}, exist_ok=True)`,
    `with open(${JSON.stringify(EVENT_FILE)}, "wb") as file:`,
    `    file.write(bytes.fromhex("${eventBytes().toString('hex')}"))`
  ].join('\n');
}
