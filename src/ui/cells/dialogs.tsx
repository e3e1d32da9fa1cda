import { Dialog } from '@jupyterlab/apputils';
import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import type { Conflict } from '../../contract/cells';
import { listed } from '../../core/format';
import { LinkButton, Notice } from '../common/controls';
import { confirm, showForm } from '../common/dialogs';
import { Model, useModel } from '../common/model';
import { withProgress } from '../common/progress';
import { SelectField } from '../common/select-field';
import { useTrans, View } from '../common/view';
import { showViewDialog } from '../common/view-dialog';
import type { Workbench } from '../shell/workbench';

let lastChosen: string | undefined;

export async function chooseTarget(workbench: Workbench): Promise<string | undefined> {
  const { client, connection, lab } = workbench;
  const { trans } = lab;
  const { targets, problem } = await withProgress(
    trans.__('Looking for targets…'),
    client.call('burstTargets', {})
  );
  const usable = ['cluster', ...targets.flatMap(one => (one.problem ? [] : one.name)), 'local'];
  const isConnected = connection.state.connection?.state !== 'none';
  const liked = [lastChosen, connection.target === 'local' ? undefined : connection.target];
  let chosen: string | undefined;
  await showForm(workbench, {
    title: trans.__('Run the selected cells there'),
    accept: trans.__('Run'),
    initial: { target: liked.find(name => name && usable.includes(name)) ?? 'cluster' },
    focus: 'select',
    fields: ({ target }, change) => (
      <>
        {problem && <Notice kind="warning">{problem.message}</Notice>}
        <SelectField
          label={trans.__('Target')}
          help={trans.__(
            "The cells take along the variables that they need, and run with their step's compute. The kernel stays free."
          )}
          value={target}
          onChange={name => change({ target: name })}
        >
          <option value="cluster">
            {isConnected ? trans.__('The cluster') : trans.__('A cluster (connect first)')}
          </option>
          {targets.map(({ name, problem }) => (
            <option key={name} value={name} disabled={Boolean(problem)} title={problem?.message}>
              {name}
            </option>
          ))}
          <option value="local">{trans.__('This machine, in another process')}</option>
        </SelectField>
      </>
    ),
    submit: async ({ target }) => void (lastChosen = chosen = target)
  });
  return chosen;
}

/** Better now than after a wait for a GPU. But the name may stand in a branch that is not taken. */
export function acceptsAbsent(trans: TranslationBundle, names: string[]): Promise<boolean> {
  return confirm(
    trans._n('Run without this variable?', 'Run without these variables?', names.length),
    trans.__(
      'The cells read %1, which the kernel does not have. Run the cells above first, or select them too.',
      listed(names)
    ),
    trans.__('Run anyway'),
    trans.__('Cancel')
  );
}

type Choice = Model<{ replaced: ReadonlySet<string> }>;

/** The names that are to be replaced. Null where the user will decide later. */
export async function chooseVariables(
  workbench: Workbench,
  notebook: string,
  conflicts: Conflict[]
): Promise<ReadonlySet<string> | null> {
  const { trans } = workbench.lab;
  const choice: Choice = new Model({ replaced: new Set<string>() as ReadonlySet<string> });
  const { button } = await showViewDialog({
    title: trans._n('Replace %1 variable?', 'Replace %1 variables?', conflicts.length),
    body: new View(workbench, <Conflicts {...{ notebook, conflicts, choice }} />),
    buttons: [
      Dialog.cancelButton({ label: trans.__('Decide later') }),
      Dialog.okButton({ label: trans.__('Bring variables') })
    ],
    // It opens by itself, perhaps under the user's typing.
    defaultButton: 0
  });
  return button.accept ? choice.state.replaced : null;
}

function Conflicts(props: { notebook: string; conflicts: Conflict[]; choice: Choice }) {
  const { notebook, conflicts, choice } = props;
  const trans = useTrans();
  const { replaced } = useModel(choice);
  const set = (names: string[]) => choice.update({ replaced: new Set(names) });
  const changes = {
    rebound: trans.__('assigned anew'),
    mutated: trans.__('changed in place'),
    created: trans.__('made meanwhile'),
    deleted: trans.__('deleted meanwhile'),
    unknown: trans.__('already in the kernel')
  };
  return (
    <div className="jp-slipway-Form jp-slipway-Conflicts">
      <p>
        {conflicts[0].change === 'unknown'
          ? trans.__(
              'The kernel of %1 cannot tell whether these have changed since the cells left, as after a restart. The other variables come in either way.',
              notebook
            )
          : trans.__(
              'These changed in the kernel of %1 while the cells were away. The other variables come in either way.',
              notebook
            )}
      </p>
      <div className="jp-slipway-Conflicts-list">
        {conflicts.map(({ name, change, type, isDeleted }) => (
          <div key={name} role="radiogroup" aria-label={name}>
            <span>
              <code>{name}</code>
              <span className="jp-slipway-Muted">
                {[type, changes[change]].filter(Boolean).join(', ')}
              </span>
            </span>
            {[false, true].map(replaces => (
              <label key={String(replaces)}>
                <input
                  type="radio"
                  name={`slipway-${name}`}
                  checked={replaced.has(name) === replaces}
                  onChange={() =>
                    set(replaces ? [...replaced, name] : [...replaced].filter(n => n !== name))
                  }
                />
                {!replaces
                  ? trans.__('Keep mine')
                  : isDeleted
                    ? trans.__('Delete')
                    : trans.__('Replace')}
              </label>
            ))}
          </div>
        ))}
      </div>
      {conflicts.length > 1 && (
        <div className="jp-slipway-Conflicts-all">
          <LinkButton onClick={() => set([])}>{trans.__('Keep all mine')}</LinkButton>
          <LinkButton onClick={() => set(conflicts.map(({ name }) => name))}>
            {trans.__('Replace all')}
          </LinkButton>
        </div>
      )}
    </div>
  );
}
