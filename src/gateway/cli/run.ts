import { randomUUID } from 'node:crypto';
import { access, constants, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { messageOf, SlipwayError } from '../../contract/errors';
import { counted, formatBytes, formatDuration } from '../../core/format';
import { checkCompute } from '../../core/plan/compute';
import type { IHost } from '../host/host';
import { type IDraft, toPreview } from '../planning/planner';
import { unbundledFile } from '../runs/unbundled';
import { notebookText, readExecutedNotebook } from '../runs/journal';
import type { IRunStatus, StoredRun } from '../runs/stored-run';
import { submitDraft } from '../runs/submit';
import { follow } from './follow';
import { draftFrom, type INotebookOptions, openTarget } from './options';
import { EXIT, print, printJson, say } from './terminal';

export interface IRunOptions extends INotebookOptions {
  output?: string;
  detach?: boolean;
}

export async function plan(
  host: IHost,
  notebook: string,
  options: INotebookOptions
): Promise<number> {
  const draft = await draftFrom(host, notebook, options);
  draft.steps.forEach(step => checkCompute(step.compute));
  const preview = toPreview(draft);
  if (options.json) {
    printJson(preview);
    return EXIT.done;
  }
  preview.steps.forEach(({ name, cells }) =>
    print(`Step ${name}: ${counted(cells.length, 'cell')}`)
  );
  preview.parameters.forEach(({ name, type, default: initial }) =>
    print(`Parameter ${name} (${type}) = ${draft.values[name] ?? initial}`)
  );
  print(`Bundle: ${bundleSize(draft)}`);
  preview.files.largest.forEach(({ name, size }) => print(`  ${name} (${formatBytes(size)})`));
  preview.warnings.forEach(({ message }) => print(`Warning: ${message}`));
  return EXIT.done;
}

export async function run(host: IHost, notebook: string, options: IRunOptions): Promise<number> {
  await checkOutput(options.output);
  let recorded = false;
  let interrupted = false;
  let cancel = () => {};
  process.on('SIGINT', () => {
    if (interrupted || !recorded) {
      process.exit(EXIT.interrupted);
    }
    interrupted = true;
    say('Cancelling. Press Ctrl-C again to leave without waiting.');
    cancel();
  });

  const [draft, target] = await Promise.all([
    draftFrom(host, notebook, options),
    openTarget(host, options)
  ]);
  draft.warnings.forEach(({ message }) => say(`Warning: ${message}`));
  if (!target.remote && (options.image ?? options.namespace ?? options.context)) {
    say(
      'Warning: a local run uses no image, namespace or context; add --target cluster for those.'
    );
  }
  if (draft.collected.files.length) {
    say(`Bundling ${bundleSize(draft)}.`);
  }
  const stored = await submitDraft(host, target, draft, randomUUID(), () => (recorded = true));
  cancel = () => void stored.cancel().catch((error: unknown) => say(messageOf(error)));
  if (interrupted) {
    cancel();
  } else if (options.detach) {
    print(stored.record.id);
    return EXIT.done;
  }

  say(`Run ${stored.record.id} on ${target.description}.`);
  try {
    const status = await follow(stored);
    reportEnd(stored, status);
    if (options.output) {
      await writeFile(options.output, notebookText(await readExecutedNotebook(stored)));
    }
    return interrupted
      ? EXIT.interrupted
      : status.summary.state === 'succeeded'
        ? EXIT.done
        : EXIT.failed;
  } catch (error) {
    // Something has started, so this is no refusal.
    say(messageOf(error));
    return EXIT.failed;
  }
}

function bundleSize(draft: IDraft): string {
  const { count, bytes } = toPreview(draft).files;
  return `${counted(count, 'file')}, ${formatBytes(bytes)}`;
}

async function checkOutput(file: string | undefined): Promise<void> {
  if (file === undefined) {
    return;
  }
  const existing = await stat(file).catch(() => null);
  const writable = await access(existing ? file : path.dirname(file), constants.W_OK).then(
    () => true,
    () => false
  );
  if (!writable || existing?.isDirectory()) {
    throw new SlipwayError(
      'invalid',
      `--output ${file} cannot be written; name a file in a folder that exists.`
    );
  }
}

export function reportEnd(stored: StoredRun, { summary, records }: IRunStatus): void {
  const { id, state, reason, created, finished } = summary;
  const { result, end } = records;
  if (state === 'failed' && end?.lastOutput) {
    say(`Its last output:\n${end.lastOutput.trimEnd()}`);
  }
  say(
    `Run ${id} ${state} after ${formatDuration((finished ?? Date.now()) - created)}${reason ? `: ${reason}` : '.'}`
  );
  const hint = result?.failure && unbundledFile(result.failure, stored.record.source);
  if (hint) {
    say(hint);
  }
  if (result?.files.length) {
    say(
      `It wrote ${counted(result.files.length, 'file')}; "jupyter slipway artifacts" lists them.`
    );
  }
}
