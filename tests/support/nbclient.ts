import path from 'node:path';
import type { Project } from './project';

/** Run a notebook with Slipway and with nbclient, and return how their outputs compare. */
export async function compareWithNbclient(project: Project, name: string) {
  const executed = path.join(project.top, 'executed.ipynb');
  await project.output('run', name, '--output', executed);
  return (await compareExecuted(project, name, [executed]))[0];
}

export async function compareExecuted(project: Project, name: string, executed: string[]) {
  const script = path.join(__dirname, 'compare_outputs.py');
  const { status, stdout, stderr } = await project.start('python', [script, name, ...executed])
    .done;
  if (status !== 0) {
    throw new Error(stderr);
  }
  return JSON.parse(stdout.trim().split('\n').at(-1)!) as {
    cells: number;
    compared: number;
    textOnly: number;
    different: object[];
  }[];
}
