import { randomUUID } from 'node:crypto';
import { access, constants, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { messageOf, SlipwayError } from '../../contract/errors';
import { lacksImage } from '../../core/packages/proposal';
import type { IHost } from '../host/host';
import { notebookText, readExecutedNotebook } from '../runs/journal';
import type { StoredRun } from '../runs/stored-run';
import { type ISubmitOptions, resume, submitDraft } from '../runs/submit';
import { outsideFiles } from '../runs/unbundled';
import { describeOutside } from './data';
import { bundleSize, draftFrom, type INotebookOptions } from './draft';
import { follow, reportEnd } from './follow';
import { type ITargetOptions, openRun, openTarget } from './options';
import { EXIT, print, say } from './terminal';

interface IFollowOptions {
  output?: string;
  detach?: boolean;
}

export function run(
  host: IHost,
  notebook: string,
  scriptArguments: string[],
  options: INotebookOptions &
    IFollowOptions &
    Pick<ISubmitOptions, 'reuse' | 'engine' | 'experiment'>
): Promise<number> {
  return startAndFollow(options, async submit => {
    const [draft, target] = await Promise.all([
      draftFrom(host, notebook, scriptArguments, options),
      openTarget(host, options)
    ]);
    const { proposal } = draft.provisions.packages.shown ?? {};
    if (proposal) {
      throw new SlipwayError('invalid', lacksImage(proposal));
    }
    draft.warnings.forEach(({ message }) => say(`Warning: ${message}`));
    const mayBurst = draft.steps.some(step => step.burst);
    if (!target.remote && !mayBurst && (options.image ?? options.namespace ?? options.context)) {
      say(
        'Warning: a local run uses no image, namespace or context; add --target cluster for those.'
      );
    }
    if (draft.collected.files.count) {
      say(`Bundling ${bundleSize(draft)}.`);
    }
    const stored = await submitDraft(target, draft, {
      ...submit,
      reuse: options.reuse,
      waits: options.wait,
      engine: options.engine,
      experiment: options.experiment
    });
    stored.plan.warnings.slice(draft.warnings.length).forEach(note => say(`Warning: ${note}`));
    if (options.experiment && !stored.record.onPipelines) {
      say('Warning: only a run on Kubeflow Pipelines has an experiment; add --engine pipelines.');
    }
    return stored;
  });
}

export function resumeRun(
  host: IHost,
  id: string,
  options: ITargetOptions & IFollowOptions
): Promise<number> {
  return startAndFollow(options, async submit => resume(await openRun(host, id, options), submit));
}

async function startAndFollow(
  options: IFollowOptions,
  start: (submit: ISubmitOptions) => Promise<StoredRun>
): Promise<number> {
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

  const stored = await start({ requestId: randomUUID(), onRecording: () => (recorded = true) });
  cancel = () => void stored.cancel().catch((error: unknown) => say(messageOf(error)));
  if (interrupted) {
    cancel();
  } else if (options.detach) {
    print(stored.record.id);
    return EXIT.done;
  }

  const engine = stored.record.onPipelines ? ', with Kubeflow Pipelines' : '';
  const targets = new Set(stored.plan.steps.map(({ compute }) => compute.burst));
  const [only] = targets.size === 1 ? targets : [];
  const where = only ? `"${only}", with its records on ` : '';
  say(`Run ${stored.record.id} on ${where}${stored.target.description}${engine}.`);
  try {
    const status = await follow(stored);
    reportEnd(stored, status);
    // What a pod looked for in vain has been said.
    const opened = stored.target.remote ? [] : await outsideFiles(stored, status.records);
    describeOutside(opened).forEach(line => say(line));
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
