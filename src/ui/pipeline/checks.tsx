import React, { useState } from 'react';
import type { Warning } from '../../contract/outline';
import { LinkButton, Notice } from '../common/controls';
import { useModel, usePart } from '../common/model';
import { useWorkbench } from '../common/view';
import type { PlanModel } from './plan-model';

const FIRST_SHOWN = 3;

interface IChecksProps {
  plan: PlanModel;
  /** Absent where there are no cells to go to. */
  onShow?(warning: Warning): void;
}

/** What would refuse a run, and then what may spoil one. */
export function Checks({ plan, onShow }: IChecksProps) {
  const { lab, connection } = useWorkbench();
  const { trans } = lab;
  const { preview, problem: planProblem } = useModel(plan);
  const { outline, cells, problem: outlineProblem } = useModel(plan.outline);
  const lost = usePart(connection, state => state.lost);
  const [showsAll, setShowsAll] = useState(false);

  const own = (!outlineProblem && outline?.warnings) || [];
  const faults = own.filter(({ blocks }) => blocks);
  const problem = outlineProblem ?? (faults.length ? null : planProblem);
  // The plan comes later, and adds only those about files, which name no cell.
  const aboutFiles = (!problem && preview?.warnings.filter(({ cell }) => cell === undefined)) || [];
  const others = new Map(
    [...aboutFiles, ...own.filter(({ blocks }) => !blocks)].map(one => [one.message, one])
  );
  const warnings = [...faults, ...others.values()];
  const shown = showsAll || !onShow ? warnings : warnings.slice(0, FIRST_SHOWN);
  return (
    <div className="jp-slipway-Warnings">
      {problem && problem !== lost?.message && <Notice kind="error">{problem}</Notice>}
      {shown.map((warning, index) => (
        <Notice key={index} kind={warning.blocks ? 'error' : 'warning'}>
          {warning.message}{' '}
          {onShow && cells[warning.cell ?? -1] && (
            <LinkButton onClick={() => onShow(warning)}>{trans.__('Go to cell')}</LinkButton>
          )}
        </Notice>
      ))}
      {shown.length < warnings.length && (
        <LinkButton onClick={() => setShowsAll(true)}>
          {trans._n(
            'Show %1 more warning',
            'Show %1 more warnings',
            warnings.length - shown.length
          )}
        </LinkButton>
      )}
    </div>
  );
}
