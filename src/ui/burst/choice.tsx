import React from 'react';
import type { BurstTarget } from '../../contract/burst';
import { LinkButton, Notice } from '../common/controls';
import { Mark } from '../common/mark';
import { useModel } from '../common/model';
import { SelectField } from '../common/select-field';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { useBurstTargets } from './hooks';
import { standingOf } from './standing';

interface ITargetOptionsProps {
  /** It is offered even if it is gone, so that the field never shows another. */
  chosen?: string;
  offers?(target: BurstTarget): boolean;
}

/** The burst targets with their health and free quota, for a `select`. */
export function TargetOptions({ chosen, offers = () => true }: ITargetOptionsProps) {
  const { burst, lab } = useWorkbench();
  const { trans } = lab;
  const state = useModel(burst);
  const targets = state.list?.targets.filter(offers) ?? [];
  const named = (source: BurstTarget['source']) =>
    targets.filter(target => target.source === source).map(({ name }) => name);
  const groups: [string, string[]][] = [
    [
      trans.__('Burst targets'),
      [...named('secret'), ...(chosen && burst.find(chosen)?.name !== chosen ? [chosen] : [])]
    ],
    [trans.__('Burst to a kubeconfig context'), named('context')]
  ];
  return (
    <>
      {groups.map(
        ([label, names]) =>
          names.length > 0 && (
            <optgroup key={label} label={label}>
              {names.map(name => (
                <option key={name} value={name}>
                  {`${name} · ${standingOf(trans, state, name).brief}`}
                </option>
              ))}
            </optgroup>
          )
      )}
    </>
  );
}

/** How the chosen target stands, below the field that chose it. */
export function TargetStatus({ name }: { name: string }) {
  const { burst, lab } = useWorkbench();
  const { app, trans } = lab;
  const state = useModel(burst);
  const { mark, label, quota, fault } = standingOf(trans, state, name);
  return (
    <>
      <div className="jp-slipway-Standing">
        <Mark kind={mark} />
        <span role="status">{label}</span>
        {burst.find(name) && (
          <LinkButton
            aria-label={trans.__('Checks of %1', name)}
            onClick={() => app.commands.execute(CommandIDs.testBurstTarget, { name })}
          >
            {trans.__('Checks')}
          </LinkButton>
        )}
        {quota && <span className="jp-slipway-Muted">{quota}</span>}
      </div>
      {fault && <Notice kind={mark === 'failed' ? 'error' : 'warning'}>{fault}</Notice>}
    </>
  );
}

interface IRunsOnProps {
  value: string;
  /** The target that holds while none is chosen here. */
  inherited?: string;
  problem?: string;
  onChange(changes: { burst: string }): void;
}

/** Sends one step to a burst target. It is there only where there is one to choose. */
export function RunsOn({ value, inherited, problem, onChange }: IRunsOnProps) {
  const { trans } = useWorkbench().lab;
  const name = value || inherited;
  const { list } = useBurstTargets(name ? [name] : []);
  return name || list?.targets.length ? (
    <div className="jp-slipway-RunsOn">
      <SelectField
        label={trans.__('Runs on')}
        value={value}
        problem={problem}
        onChange={burst => onChange({ burst })}
      >
        <option value="">
          {inherited ? trans.__('As the notebook (%1)', inherited) : trans.__("The run's target")}
        </option>
        <TargetOptions chosen={value} />
      </SelectField>
      {name && !problem && <TargetStatus name={name} />}
    </div>
  ) : null;
}
