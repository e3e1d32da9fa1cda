import React, { useEffect, useRef } from 'react';
import { type BurstTarget, SECRET_PREFIX } from '../../contract/burst';
import type { Connection } from '../../contract/connection';
import { messageOf, SlipwayError } from '../../contract/errors';
import { isObjectName } from '../../core/kubernetes/names';
import type { Client } from '../client/client';
import { CheckList } from '../common/check-list';
import { Button, Checkbox, Notice, TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import { Mark } from '../common/mark';
import { Model, useModel } from '../common/model';
import { withProgress } from '../common/progress';
import { useTrans } from '../common/view';
import type { Workbench } from '../shell/workbench';
import { type ITargetDraft, toRequest } from './draft';
import type { IHealth } from './model';
import { healthStanding } from './standing';
import { FieldsMeant, hasS3Store, otherContexts, TargetFields } from './target-fields';

interface ITrialState extends IHealth {
  /** The draft that was tested. Any edit makes a new one. */
  of: ITargetDraft | null;
  savesAnyway: boolean;
}

/** The test of what the dialog holds. */
class Trial extends Model<ITrialState> {
  private done = Promise.resolve();

  constructor(private readonly client: Client) {
    super({ of: null, value: null, problem: null, isAsking: false, savesAnyway: false });
  }

  get hasFailed(): boolean {
    return this.state.problem !== null || this.state.value?.status === 'failed';
  }

  run(draft: ITargetDraft): void {
    this.update({ of: draft, value: null, problem: null, isAsking: true, savesAnyway: false });
    this.done = this.client
      .call('tryTarget', toRequest(draft))
      .then(
        value => ({ value }),
        (error: unknown) => ({ problem: messageOf(error) })
      )
      .then(answer => {
        if (this.state.of === draft) {
          this.update({ ...answer, isAsking: false });
        }
      });
  }

  /** Whether the draft may be saved. It is tested unless it has passed or its failure was accepted. */
  async allows(draft: ITargetDraft): Promise<boolean> {
    if (this.state.of !== draft || (this.hasFailed && !this.state.savesAnyway)) {
      this.run(draft);
    }
    await this.done;
    return !this.hasFailed || this.state.savesAnyway;
  }
}

/** Add a target, or change `edited`. Returns its name, unless the user thinks better of it. */
export async function showTargetDialog(
  workbench: Workbench,
  connection: Connection,
  { edited, proposed = '' }: { edited?: BurstTarget; proposed?: string }
): Promise<string | undefined> {
  const { client, burst, lab } = workbench;
  const { trans } = lab;
  const trial = new Trial(client);
  const away = otherContexts(connection).find(one => one.context !== connection.chosen?.context);
  const nameProblem = (name: string) =>
    !isObjectName(name)
      ? trans.__('Name it with lower-case letters, digits and hyphens, as in gpu-cloud.')
      : !edited && burst.find(SECRET_PREFIX + name)
        ? trans.__('There is a target %1 already; edit it, or choose another name.', name)
        : undefined;
  let saved: string | undefined;
  await showForm<ITargetDraft>(workbench, {
    title: edited ? trans.__('Edit burst target %1', edited.name) : trans.__('Add burst target'),
    accept: edited ? trans.__('Save') : trans.__('Add'),
    focus: edited ? 'select' : 'input',
    initial: {
      name: (edited?.name ?? proposed).replace(SECRET_PREFIX, ''),
      context: (!edited && away?.context) || '',
      usesHomeStore: !edited && hasS3Store(connection),
      values: {}
    },
    fields: (draft, change) => (
      <>
        {edited ? (
          <p>
            {trans.__(
              'An empty field stays as it is. A new address needs its token or keys again.'
            )}
          </p>
        ) : (
          <TextField
            label={trans.__('Name')}
            help={trans.__(
              'It becomes a Secret in %1, so all who work there can use it.',
              connection.chosen?.namespace
            )}
            problem={draft.name.trim() ? nameProblem(draft.name.trim()) : undefined}
            value={draft.name}
            onChange={name => change({ name })}
          />
        )}
        <Fields
          trial={trial}
          draft={draft}
          connection={connection}
          edited={edited}
          onChange={change}
        />
        <Outcome trial={trial} draft={draft} />
      </>
    ),
    async submit(draft) {
      const request = toRequest(draft);
      const misnamed = nameProblem(request.name);
      if (misnamed) {
        throw new SlipwayError('invalid', misnamed);
      }
      if (!(await withProgress(trans.__('Testing %1…', request.name), trial.allows(draft)))) {
        throw new SlipwayError(
          'invalid',
          trans.__('The test failed, so nothing was saved; mend what it names, or save it anyway.')
        );
      }
      const adding = client.call('addTarget', { ...request, replace: Boolean(edited) });
      saved = (await withProgress(trans.__('Saving %1…', request.name), adding)).name;
      await burst.changed(saved);
    }
  });
  return saved;
}

function adviceOf({ problem, value }: ITrialState): string {
  const faults = value?.checks.filter(({ status }) => status !== 'skipped') ?? [];
  return [problem, ...faults.map(({ fix }) => fix)].join(' ');
}

type FieldsProps = Omit<React.ComponentProps<typeof TargetFields>, 'advice'> & { trial: Trial };

function Fields({ trial, ...props }: FieldsProps) {
  return <TargetFields {...props} advice={adviceOf(useModel(trial))} />;
}

function Outcome({ trial, draft }: { trial: Trial; draft: ITargetDraft }) {
  const trans = useTrans();
  const state = useModel(trial);
  const { of, value, problem, isAsking, savesAnyway } = state;
  const { mark, label, quota } = healthStanding(trans, state);
  const isCurrent = of === draft;
  const box = useRef<HTMLDivElement>(null);
  useEffect(
    () => void ((value ?? problem) && box.current?.scrollIntoView({ block: 'nearest' })),
    [value, problem]
  );
  return (
    <div ref={box} className="jp-slipway-Trial" data-current={isCurrent}>
      <div className="jp-slipway-Trial-state">
        <Button
          aria-disabled={isAsking && isCurrent}
          onClick={() => (isAsking && isCurrent) || trial.run(draft)}
        >
          {trans.__('Test')}
        </Button>
        {isCurrent && <Mark kind={problem ? 'failed' : mark} />}
        <span role="status">
          {!isCurrent
            ? of && trans.__('Changed since the test')
            : problem
              ? trans.__('Failing')
              : [label, quota].filter(Boolean).join(' · ')}
        </span>
      </div>
      {problem && <Notice kind="error">{problem}</Notice>}
      {value && <CheckList checks={value.checks} busy={isAsking} />}
      <FieldsMeant advice={adviceOf(state)} />
      {isCurrent && trial.hasFailed && (
        <Checkbox
          label={trans.__('Save it anyway')}
          checked={savesAnyway}
          onChange={isOn => trial.update({ savesAnyway: isOn })}
        />
      )}
    </div>
  );
}
