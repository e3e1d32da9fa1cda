import React from 'react';
import type { RankChoice } from '../../contract/journal';
import type { RunDetail } from '../../contract/runs';
import type { Gang } from '../../contract/training';
import { FRAMEWORK_NAMES } from '../../core/training/gang';
import { hourlyCost, membersOf } from '../../core/training/members';
import { formatCost } from '../../core/profiles/describe';
import { useTrans } from '../common/view';
import { hasPods } from '../runs/labels';
import { kindLabel, nodesLabel } from '../train/labels';

const HOUR_MS = 3_600_000;

/** The kind, framework, size and cost of the step that the run's details are about. */
export function TrainingFacts({ run }: { run: RunDetail }) {
  const trans = useTrans();
  const { training, compute, runningTime } = run;
  const hourly = hasPods(run) ? hourlyCost(compute, training) : null;
  const facts = training
    ? [
        training.kind && kindLabel(trans, training.kind),
        FRAMEWORK_NAMES[training.framework],
        `${nodesLabel(trans, training.nodes)} × ${trans._n('%1 process', '%1 processes', training.processes)}`,
        training.parameterServers &&
          trans._n('%1 parameter server', '%1 parameter servers', training.parameterServers),
        training.evaluator && trans.__('an evaluator')
      ]
    : [];
  if (hourly !== null) {
    const rate = formatCost(hourly);
    facts.push(
      runningTime
        ? trans.__(
            'Cost: about %1, at %2 an hour',
            formatCost((hourly * runningTime) / HOUR_MS),
            rate
          )
        : trans.__('Costs %1 an hour while it runs', rate)
    );
  }
  return facts.length ? (
    <div className="jp-slipway-Training">
      {run.steps.length > 1 && <strong>{run.step}: </strong>}
      {facts.filter(Boolean).join(' · ')}
    </div>
  ) : null;
}

interface IRankPickerProps {
  training: Gang;
  rank: RankChoice;
  offersAll: boolean;
  onChoose(rank: RankChoice): void;
}

export function RankPicker({ training, rank, offersAll, onChoose }: IRankPickerProps) {
  const trans = useTrans();
  const ranks = membersOf(training).flatMap(({ name, ranks }) => ranks.map(one => ({ name, one })));
  return ranks.length > 1 ? (
    <select
      className="jp-slipway-Input"
      aria-label={trans.__('Rank')}
      value={rank}
      onChange={({ target: { value } }) => onChoose(value === 'all' ? value : Number(value))}
    >
      {offersAll && <option value="all">{trans.__('All ranks')}</option>}
      {ranks.map(({ name, one }) => (
        <option key={one} value={one}>
          {trans.__('Rank %1 (%2)', one, name)}
        </option>
      ))}
    </select>
  ) : null;
}
