import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { IInterpreter } from '../host/kernels';

/** The mark tells the answer from anything that start-up scripts print. */
const ANSWER = /^answer (.*)$/m;

/** Run one role of a zipapp in the kernel's Python, and return what it answers. */
export async function askPython<T>(
  { command: [program, ...options], env }: IInterpreter,
  zipapp: string,
  role: string,
  question: unknown = null
): Promise<T> {
  const child = spawn(program, [...options, zipapp, role], { env, windowsHide: true });
  child.stdin.on('error', () => undefined).end(JSON.stringify(question));
  const [printed, complaint] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close')
  ]).catch((error: unknown) => ['', messageOf(error)]);
  const answer = ANSWER.exec(printed)?.[1];
  if (!answer) {
    throw new SlipwayError(
      'invalid',
      `The packages of the kernel's Python, ${program}, cannot be read (${complaint.trim().split('\n').at(-1)}); repair the kernel, or use the image's own: untick "Bring the kernel's packages", or pass --packages image.`
    );
  }
  return JSON.parse(answer) as T;
}
