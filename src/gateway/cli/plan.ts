import type { Edge, Reason } from '../../contract/outline';
import { counted, formatBytes, listed } from '../../core/format';
import { checkSteps } from '../../core/plan/compute';
import type { IHost } from '../host/host';
import { type IDraft, toPreview } from '../planning/draft';
import { draftFrom, type INotebookOptions } from './options';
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
  const preview = toPreview(draft);
  if (options.json) {
    printJson(preview);
    return EXIT.done;
  }
  if (preview.prelude.length) {
    print(`Every step begins with: ${listed(preview.prelude.map(cell => `cell ${cell + 1}`))}`);
  }
  for (const { name, cells, edges, outputs } of preview.steps) {
    const kept = Object.keys(outputs).filter(variable => outputs[variable]);
    print(`Step ${name}: ${counted(cells.length, 'cell')}`);
    edges.forEach(edge => print(`  after ${edge.from}: ${describeEdge(edge)}`));
    if (kept.length) {
      print(`  outputs: ${listed(kept, 20)}`);
    }
  }
  preview.parameters.forEach(({ name, type, default: initial }) =>
    print(`Parameter ${name} (${type}) = ${draft.values[name] ?? initial}`)
  );
  print(`Bundle: ${bundleSize(draft)}`);
  preview.files.largest.forEach(({ name, size }) => print(`  ${name} (${formatBytes(size)})`));
  preview.warnings.forEach(({ message }) => print(`Warning: ${message}`));
  return EXIT.done;
}

function describeEdge({ variables, files, reasons }: Edge): string {
  const paths = files.map(file => (file === '*' ? 'any file' : `the file ${file}`));
  return listed([...variables, ...paths, ...reasons.map(reason => REASONS[reason])], 12);
}

export function bundleSize(draft: IDraft): string {
  const { count, bytes } = toPreview(draft).files;
  return `${counted(count, 'file')}, ${formatBytes(bytes)}`;
}
