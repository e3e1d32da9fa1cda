import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { temporaryFolder } from '../tests/support/notebooks';
import { Project, REPOSITORY, VENV } from '../tests/support/project';
import { checkOut } from '../tests/support/public';
import { compare, timed } from './compare';

const KALE = 'kubeflow-kale==2.3.0';
const EXAMPLE = {
  repository: 'kubeflow-kale/kale',
  commit: '3e6b71147341b08154cc0494e9e87f48adbe4c08',
  folder: 'examples/titanic-ml-dataset',
  file: 'titanic_dataset_ml.ipynb'
};
const TIMES_AS_FAST = 5;

/** In an environment of its own, made with the same Python. */
function installKale(): string {
  const environment = path.join(REPOSITORY, '.cache', 'kale');
  const bin = (name: string) => path.join(environment, 'bin', name);
  if (!existsSync(bin('kale'))) {
    execFileSync(path.join(VENV, 'bin', 'python'), ['-m', 'venv', environment]);
    execFileSync(bin('pip'), ['install', '--quiet', '--disable-pip-version-check', KALE]);
  }
  return bin('kale');
}

/** The example predates Kale 2, which refuses its `block:` tags and its `docker_image`. */
function titanic(): Project {
  const checkout = temporaryFolder();
  checkOut(EXAMPLE.repository, EXAMPLE.commit, checkout);
  const project = new Project();
  cpSync(path.join(checkout, EXAMPLE.folder), project.folder, { recursive: true });
  const document = JSON.parse(project.read(EXAMPLE.file).replaceAll('"block:', '"step:'));
  delete document.metadata.kubeflow_notebook.docker_image;
  project.write({ [EXAMPLE.file]: document });
  return project;
}

function tasksIn(yaml: string): number {
  return Object.keys(parseAllDocuments(yaml)[0].toJS().root.dag.tasks).length;
}

async function main(): Promise<void> {
  const program = installKale();
  const project = titanic();
  const slipway = () => project.output('compile', EXAMPLE.file, '--to', 'kfp');
  const kale = async () => {
    const { status, stderr } = await project.start(program, ['--nb', EXAMPLE.file]).done;
    if (status !== 0) {
      throw new Error(stderr);
    }
  };
  await kale();
  const tasks = [project.read('.kale/kale-pipeline.pipeline.yaml'), await slipway()].map(tasksIn);
  await compare(
    `Kale's Titanic example to IR (${tasks.join(' and ')} tasks), whole command`,
    15,
    1 / TIMES_AS_FAST,
    { 'kale --nb': timed(kale), 'jupyter slipway compile': timed(slipway) }
  );
}

void main();
