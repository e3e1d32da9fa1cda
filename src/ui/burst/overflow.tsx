import { caretUpIcon, closeIcon } from '@jupyterlab/ui-components';
import React, { useState } from 'react';
import type { Compute } from '../../contract/notebook';
import type { ComputeProblems } from '../../core/plan/compute';
import { Checkbox, IconButton, LinkButton, TextField } from '../common/controls';
import { Mark } from '../common/mark';
import { useTrans, useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { TargetOptions } from './choice';
import { useBurstTargets } from './hooks';
import { isBurst } from './names';
import { standingOf } from './standing';

type Bursting = Pick<Compute, 'overflow' | 'burstImage'>;

interface IOverflowProps {
  /** Where the step runs if there is room. */
  target: string;
  compute: Bursting;
  /** The notebook's, for a step. */
  inherited?: Bursting;
  problems: ComputeProblems;
  onChange(changes: Bursting): void;
}

/** "Burst when home is full", and the image for other clusters. Only the cluster can be full. */
export function OverflowFields({ target, compute, inherited, problems, onChange }: IOverflowProps) {
  const trans = useTrans();
  const applies = target === 'cluster' || Boolean(problems.overflow);
  const mayOverflow = applies && Boolean(compute.overflow?.length || inherited?.overflow?.length);
  // Once shown for a burst step it stays, or emptying it would take it from under the cursor.
  const [hadImage, setHadImage] = useState(false);
  if (!hadImage && (compute.burstImage || inherited?.burstImage)) {
    setHadImage(true);
  }
  return (
    <>
      {applies && (
        <Overflow
          own={compute.overflow ?? []}
          inherited={inherited?.overflow ?? []}
          problem={problems.overflow}
          onChange={overflow => onChange({ overflow })}
        />
      )}
      {(mayOverflow || problems.burstImage || (hadImage && isBurst(target))) && (
        <TextField
          label={trans.__('Image on burst targets')}
          help={trans.__("There it stands in for Image, which may be built for home's processors.")}
          placeholder={inherited?.burstImage || trans.__("The target's default")}
          value={compute.burstImage ?? ''}
          problem={problems.burstImage}
          onChange={burstImage => onChange({ burstImage })}
        />
      )}
    </>
  );
}

interface IListProps {
  own: string[];
  inherited: string[];
  problem?: string;
  onChange(names: string[]): void;
}

function Overflow({ own, inherited, problem, onChange }: IListProps) {
  const { app, trans } = useWorkbench().lab;
  const names = own.length ? own : inherited;
  const state = useBurstTargets(names);
  const [isWanted, setWanted] = useState(false);
  const isOn = isWanted || names.length > 0;
  const isInherited = own.length === 0 && inherited.length > 0;
  const targets = state.list?.targets ?? [];
  const others = targets.filter(({ name }) => !names.includes(name));
  const turn = (on: boolean) => {
    const secrets = targets.filter(({ source }) => source === 'secret');
    setWanted(on);
    onChange(on && secrets.length === 1 ? [secrets[0].name] : []);
  };
  const help = () => {
    if (isInherited) {
      return trans.__('It is on for the whole notebook. A change here is for this step alone.');
    }
    return names.length
      ? trans.__('Without room at home, a step runs on the first of these where it fits.')
      : trans.__('Nothing bursts until a target is listed.');
  };
  return (
    <div className="jp-slipway-Field jp-slipway-Overflow">
      <Checkbox
        label={trans.__('Burst when home is full')}
        checked={isOn}
        disabled={isInherited}
        onChange={turn}
      />
      {names.length > 0 && (
        <ol aria-label={trans.__('Targets, in the order they are tried')}>
          {names.map((name, at) => {
            const { mark, brief, fault } = standingOf(trans, state, name);
            const rest = names.filter((_, index) => index !== at);
            return (
              <li key={names.indexOf(name) === at ? name : at}>
                <Mark kind={mark} />
                <div title={fault}>
                  <div>{`${at + 1}. ${name}`}</div>
                  <div className="jp-slipway-Muted">{brief}</div>
                </div>
                {at > 0 && (
                  <IconButton
                    icon={caretUpIcon}
                    label={trans.__('Try %1 earlier', name)}
                    onClick={() =>
                      onChange([...rest.slice(0, at - 1), name, ...rest.slice(at - 1)])
                    }
                  />
                )}
                {!(isInherited && rest.length === 0) && (
                  <IconButton
                    icon={closeIcon}
                    label={trans.__('Do not try %1', name)}
                    onClick={() => onChange(rest)}
                  />
                )}
              </li>
            );
          })}
        </ol>
      )}
      {isOn && others.length > 0 && (
        <select
          className="jp-slipway-Input"
          aria-label={trans.__('Add a target to try')}
          value=""
          onChange={({ target }) => onChange([...names, target.value])}
        >
          <option value="">{trans.__('Add a target to try…')}</option>
          <TargetOptions offers={target => others.includes(target)} />
        </select>
      )}
      {isOn && state.list && targets.length === 0 && (
        <LinkButton onClick={() => app.commands.execute(CommandIDs.addBurstTarget)}>
          {trans.__('Add burst target…')}
        </LinkButton>
      )}
      {isOn && (
        <div className={problem ? 'jp-slipway-Problem' : 'jp-slipway-Muted'}>
          {problem ?? help()}
        </div>
      )}
    </div>
  );
}
