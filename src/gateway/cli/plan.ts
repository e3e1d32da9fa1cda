import type { Edge, Reason } from '../../contract/outline';
import { targetsOf } from '../../core/burst/steps';
import { counted, formatBytes, listed } from '../../core/format';
import { checkSteps } from '../../core/plan/compute';
import { describeSize, formatCost } from '../../core/profiles/describe';
import { describeGang } from '../../core/training/gang';
import type { IHost } from '../host/host';
import { faultOf } from '../io/faults';
import { type IDraft, toPreview } from '../planning/draft';
import { describeData } from './data';
import { bundleSize, draftFrom, type INotebookOptions } from './draft';
import { openTarget } from './options';
import { describePackages } from './packages';
import { describeSecrets } from './secrets';
import { EXIT, print, printJson } from './terminal';

const REASONS: Record<Reason, string> = {
  prev: 'as asked',
  settings: 'settings and imports',
  random: 'random state',
  outside: 'effects that cannot be seen',
  everything: 'any variable'
};

export async function plan(
  host: IHost,
  notebook: string,
  scriptArguments: string[],
  options: INotebookOptions
): Promise<number> {
  const draft = await draftFrom(host, notebook, scriptArguments, options);
  checkSteps(draft.steps);
  const trains = options.target !== 'local' && draft.steps.some(step => step.training);
  if (trains || draft.steps.some(step => targetsOf(step.compute).length)) {
    draft.warnings.push(...(await objections(host, draft, options)).map(message => ({ message })));
  }
  const preview = toPreview(draft);
  if (options.json) {
    printJson(preview);
    return EXIT.done;
  }
  if (preview.prelude.length) {
    print(`Every step begins with: ${listed(preview.prelude.map(cell => `cell ${cell + 1}`))}`);
  }
  for (const step of preview.steps) {
    const { name, cells, edges, outputs, compute, training, hourlyCost } = step;
    const kept = Object.keys(outputs).filter(variable => outputs[variable]);
    print(`Step ${name}: ${counted(cells.length, 'cell')}`);
    edges.forEach(edge => print(`  after ${edge.from}: ${describeEdge(edge)}`));
    if (compute.profile) {
      print(`  profile: ${compute.profile} (${describeSize(compute)})`);
    }
    if (compute.burst) {
      print(`  bursts to: ${compute.burst}`);
    } else if (compute.overflow?.length) {
      print(`  when home is full: ${listed(compute.overflow)}`);
    }
    if (training) {
      print(`  training: ${describeGang(training)}`);
    }
    if (hourlyCost !== null) {
      print(`  estimated cost: ${describeCost(hourlyCost, training?.deadline ?? step.timeout)}`);
    }
    if (kept.length) {
      print(`  outputs: ${listed(kept, 20)}`);
    }
  }
  preview.parameters.forEach(({ name, type, default: initial }) =>
    print(`Parameter ${name} (${type}) = ${draft.values[name] ?? initial}`)
  );
  print(`Bundle: ${bundleSize(draft)}`);
  preview.files.largest.forEach(({ name, size }) => print(`  ${name} (${formatBytes(size)})`));
  const { data, packages, secrets } = preview;
  [
    ...(data ? describeData(data) : []),
    ...(packages ? describePackages(packages) : []),
    ...(secrets ? describeSecrets(secrets) : [])
  ].forEach(line => print(line));
  preview.warnings.forEach(({ message }) => print(`Warning: ${message}`));
  return EXIT.done;
}

/** What the target has against a run of the draft. */
async function objections(
  host: IHost,
  draft: IDraft,
  options: INotebookOptions
): Promise<string[]> {
  const [{ preflight }, { runId }] = await Promise.all([
    import('../runs/preflight'),
    import('../runs/submit')
  ]);
  try {
    const target = await openTarget(host, options);
    const id = runId(draft.file, 'plan');
    const { refusal, warnings } = await preflight(
      target,
      { ...draft, warnings: [] },
      id,
      options.wait ?? false
    );
    return [...warnings, ...(refusal ? [`A run would be refused. ${refusal}`] : [])];
  } catch (error) {
    return [`The cluster was not asked. ${faultOf(error)}`];
  }
}

function describeEdge({ variables, files, reasons }: Edge): string {
  const paths = files.map(file => (file === '*' ? 'any file' : `the file ${file}`));
  return listed([...variables, ...paths, ...reasons.map(reason => REASONS[reason])], 12);
}

function describeCost(hourly: number, seconds: number | null): string {
  const most = seconds ? `, at most ${formatCost((hourly * seconds) / 3600)} for each try` : '';
  return `${formatCost(hourly)} an hour${most}`;
}
