import React from 'react';
import { JobKind } from '../../contract/jobs';
import type { Owner, PlainKind } from '../../contract/resources';
import { plainKindOf } from '../../core/resources/owners';
import { LinkButton } from '../common/controls';
import { confirm } from '../common/dialogs';
import { useModel } from '../common/model';
import { withProgress } from '../common/progress';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';

type Command = [id: string, args: Record<string, string>];

/** The commands that open and stop it, where it has a page of its own. */
function commandsOf({ runs }: Workbench, { kind, name, label: shown = name }: Owner) {
  const all = [...(runs.state.runs?.values() ?? [])];
  const run = all.find(one => name === (kind === 'run' ? one.id : one.pipelineRun));
  const both = (open: string, stop: string, args: Command[1], label = shown) => ({
    label,
    open: [open, args] as Command,
    stop: [stop, args] as Command
  });
  if (run) {
    return both(CommandIDs.openRun, CommandIDs.cancelRun, { id: run.id }, run.name);
  }
  if (kind === 'pipeline-run') {
    return both(CommandIDs.openPipelineRun, CommandIDs.cancelPipelineRun, { id: name });
  }
  return JobKind.safeParse(kind).success
    ? both(CommandIDs.openJob, CommandIDs.cancelJob, { kind, name })
    : null;
}

const PAGES: Record<string, string | undefined> = {
  Notebook: CommandIDs.openServer,
  Tensorboard: CommandIDs.openTensorboard,
  Experiment: CommandIDs.openExperiment,
  InferenceService: CommandIDs.openModel
};

/** A run that is not in this user's store is known by its job. */
function known(workbench: Workbench, owner: Owner): Owner {
  return owner.job && !commandsOf(workbench, owner) ? { ...owner, ...owner.job } : owner;
}

export function OwnerName({ owner }: { owner: Owner }) {
  const workbench = useWorkbench();
  useModel(workbench.runs);
  const commands = commandsOf(workbench, known(workbench, owner));
  const text = commands?.label ?? owner.name;
  const page = PAGES[owner.title];
  const open: Command | undefined = page ? [page, { name: owner.name }] : commands?.open;
  return open ? (
    <LinkButton title={owner.name} onClick={() => workbench.lab.app.commands.execute(...open)}>
      {text}
    </LinkButton>
  ) : (
    <span title={owner.name}>{text}</span>
  );
}

/** It asks first. There is none for what Slipway cannot stop. */
export function StopButton({ owner }: { owner: Owner }) {
  const workbench = useWorkbench();
  const { app, trans } = workbench.lab;
  const commands = commandsOf(workbench, known(workbench, owner));
  const { name, isSelf = false } = owner;
  const kind = plainKindOf(owner);
  if (!commands && !kind) {
    return null;
  }
  const stop = () =>
    kind
      ? workbench.reporting(() => stopPlain(workbench, { kind, name }, isSelf))
      : app.commands.execute(...commands!.stop);
  return (
    <LinkButton aria-label={trans.__('Stop %1', commands?.label ?? name)} onClick={stop}>
      {trans.__('Stop…')}
    </LinkButton>
  );
}

async function stopPlain(
  { client, lab: { trans } }: Workbench,
  { kind, name }: { kind: PlainKind; name: string },
  isSelf: boolean
): Promise<void> {
  const scaled = trans.__('It is scaled to zero, and stays so until somebody scales it up.');
  const effect = {
    notebook: trans.__(
      'Its kernels end and unsaved work is lost. Its volumes stay, and it can be started again.'
    ),
    deployment: scaled,
    statefulset: scaled,
    experiment: trans.__(
      'The experiment is deleted, with all its trials and their results. This cannot be undone.'
    ),
    inferenceservice: trans.__(
      'The model is no longer served, until its annotation serving.kserve.io/stop is removed. A KServe too old to know that annotation goes on serving it.'
    ),
    pod: trans.__('The pod is deleted, with its log. This cannot be undone.')
  }[kind];
  const whose = isSelf
    ? trans.__('%1 is the server that you are working in; save your work first.', name)
    : trans.__("%1 may be somebody else's.", name);
  const [title, accept] = [trans.__('Stop %1?', name), trans.__('Stop')];
  if (await confirm(title, `${whose} ${effect}`, accept, trans.__('Leave it'))) {
    await withProgress(trans.__('Stopping %1…', name), client.call('stopOwner', { kind, name }));
  }
}
