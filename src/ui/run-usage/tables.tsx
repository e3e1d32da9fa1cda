import React, { useState } from 'react';
import type { ReplicaUsage, StepUsage } from '../../contract/run-usage';
import { formatDuration } from '../../core/format';
import { mostOf, sumOf } from '../../core/run-usage/spans';
import { isActive } from '../../core/runs/state';
import { formatMemory, formatMemoryShare, formatNumber } from '../../core/usage/format';
import { formatCost } from '../../core/profiles/describe';
import { LinkButton } from '../common/controls';
import { HeadedTable } from '../common/headed-table';
import { Mark } from '../common/mark';
import { useTrans } from '../common/view';
import { stateLabel } from '../runs/labels';
import { coresLabel, figureLabel, percentLabel, samplingLabel } from './labels';

const PAGE = 16;

function cpuTimeLabel(seconds: number): string {
  return seconds < 10 ? `${formatNumber(seconds, 1)} s` : formatDuration(seconds * 1000);
}

export function StepTable(props: { steps: StepUsage[]; onChoose(step: string): void }) {
  const trans = useTrans();
  const hasGpus = props.steps.some(({ gpuHours }) => gpuHours !== 0);
  const hasCost = props.steps.some(({ cost }) => cost !== null);
  const heads = [
    trans.__('Step'),
    trans.__('CPU time'),
    trans.__('Peak memory'),
    hasGpus && trans.__('GPU hours'),
    hasCost && trans.__('Cost')
  ];
  return (
    <HeadedTable heads={heads}>
      {props.steps.map(({ name, state, replicas, gpuHours, cost }) => {
        const isSampled = replicas.some(({ latest }) => latest);
        const seconds = sumOf(replicas.map(({ cpuSeconds }) => cpuSeconds));
        const memory = mostOf(replicas.map(({ peaks }) => peaks.memory));
        return (
          <tr key={name}>
            <th scope="row">
              <LinkButton onClick={() => props.onChoose(name)}>{name}</LinkButton>
            </th>
            {isSampled ? (
              <>
                <td>{figureLabel(trans, seconds, cpuTimeLabel)}</td>
                <td>{figureLabel(trans, memory, formatMemory)}</td>
              </>
            ) : (
              <td colSpan={2} className="jp-slipway-Muted">
                {replicas.length
                  ? samplingLabel(trans, replicas[0], isActive(state))
                  : stateLabel(trans, state)}
              </td>
            )}
            {hasGpus && <td>{figureLabel(trans, gpuHours, formatNumber)}</td>}
            {hasCost && <td>{figureLabel(trans, cost, formatCost)}</td>}
          </tr>
        );
      })}
    </HeadedTable>
  );
}

interface IReplicaTableProps {
  step: StepUsage;
  chosen: number;
  onChoose(replica: number): void;
}

export function ReplicaTable({ step: { state, replicas }, chosen, onChoose }: IReplicaTableProps) {
  const trans = useTrans();
  const [count, setCount] = useState(PAGE);
  const hasSeveral = replicas.length > 1;
  const hasGpus = replicas.some(({ requests, latest }) => requests.gpus || latest?.gpus.length);
  const noteOf = (replica: ReplicaUsage) => samplingLabel(trans, replica, isActive(state));
  const columns: [string, (replica: ReplicaUsage) => string][] = [
    [trans.__('CPU time'), ({ cpuSeconds }) => figureLabel(trans, cpuSeconds, cpuTimeLabel)],
    [trans.__('Mean CPU'), ({ means }) => figureLabel(trans, means.cpu, c => coresLabel(trans, c))],
    [
      trans.__('Peak memory'),
      ({ peaks, limits: { memory: limit } }) =>
        figureLabel(trans, peaks.memory, bytes =>
          limit ? formatMemoryShare(bytes, limit) : formatMemory(bytes)
        )
    ]
  ];
  if (hasGpus) {
    columns.push(
      [trans.__('Mean GPU'), ({ means }) => figureLabel(trans, means.gpu, percentLabel)],
      [
        trans.__('Peak GPU memory'),
        ({ peaks }) => figureLabel(trans, peaks.gpuMemory, formatMemory)
      ]
    );
  }
  return (
    <div>
      <HeadedTable heads={[hasSeveral && trans.__('Replica'), ...columns.map(([head]) => head)]}>
        {replicas.slice(0, count).map((replica, at) => (
          <tr key={replica.name}>
            {hasSeveral && (
              <th scope="row">
                <LinkButton aria-pressed={at === chosen} onClick={() => onChoose(at)}>
                  {replica.name}
                </LinkButton>
                {replica.flags.length > 0 && <Mark kind="warning" label={trans.__('Flagged')} />}
              </th>
            )}
            {replica.latest && columns.map(([head, text]) => <td key={head}>{text(replica)}</td>)}
            {noteOf(replica) && (
              <td className="jp-slipway-Muted" colSpan={replica.latest ? 1 : columns.length}>
                {noteOf(replica)}
              </td>
            )}
          </tr>
        ))}
      </HeadedTable>
      {count < replicas.length && (
        <LinkButton onClick={() => setCount(count * 4)}>
          {trans.__('Show more replicas')}
        </LinkButton>
      )}
    </div>
  );
}
