import type { TranslationBundle } from '@jupyterlab/translation';
import React, { useEffect, useMemo, useRef, useState } from 'react';
import type { Bill, RunUsage, StepUsage } from '../../contract/run-usage';
import type { RunDetail } from '../../contract/runs';
import { listed } from '../../core/format';
import { isActive } from '../../core/runs/state';
import { formatNumber } from '../../core/usage/format';
import { formatCost } from '../../core/profiles/describe';
import { Empty, Notice } from '../common/controls';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useTrans, useWorkbench } from '../common/view';
import { UsageCharts } from './charts';
import { hintLabel } from './labels';
import { StepFlags } from './step-flags';
import { ReplicaTable, StepTable } from './tables';

const POLL_MS = 3000;

interface IUsageTabProps {
  run: RunDetail;
  /** Null for the whole run. */
  step: string | null;
  onChoose(step: string): void;
}

export function UsageTab({ run: { id, state }, step, onChoose }: IUsageTabProps) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const [replica, setReplica] = useState(0);
  const read = useMemo(
    () => () => client.call('runUsage', { id, step: step ?? undefined, replica }),
    [client, id, step, replica]
  );
  const polled = usePolled(read, isActive(state) ? POLL_MS : null);
  // The table stays, and keeps the focus, while another replica's charts are on their way.
  const last = useRef<RunUsage | null>(null);
  const usage = polled.value ?? last.current;
  useEffect(() => void (last.current = usage), [usage]);
  if (!usage) {
    return polled.problem ? (
      <Trouble message={polled.problem.message} stale={false} />
    ) : (
      <Empty>{trans.__('Loading…')}</Empty>
    );
  }
  const steps = usage.steps.filter(({ name }) => step === null || name === step);
  const sole = steps.length === 1 ? steps[0] : null;
  const bill = billLabel(trans, sole ?? usage, sole ? [] : usage.unpriced);
  return (
    <div className="jp-slipway-Usage">
      <Trouble message={polled.problem?.message} stale />
      {bill && <div className="jp-slipway-Usage-bill">{bill}</div>}
      {steps.map(one => (
        <StepNotices key={one.name} id={id} step={one} isNamed={!sole} />
      ))}
      {!sole && <StepTable steps={steps} onChoose={onChoose} />}
      {sole && <StepUse usage={usage} step={sole} chosen={replica} onChoose={setReplica} />}
    </div>
  );
}

function billLabel(trans: TranslationBundle, { gpuHours, cost }: Bill, unpriced: string[]) {
  const facts = [
    gpuHours !== 0 &&
      trans.__('GPU hours: %1', gpuHours === null ? trans.__('unknown') : formatNumber(gpuHours)),
    cost !== null &&
      (unpriced.length
        ? trans.__('Cost: about %1, without %2', formatCost(cost), listed(unpriced))
        : trans.__('Cost: about %1', formatCost(cost)))
  ];
  return facts.filter(Boolean).join(' · ');
}

function StepNotices({ id, step, isNamed }: { id: string; step: StepUsage; isNamed: boolean }) {
  const trans = useTrans();
  const { name, hints, replicas } = step;
  return hints.length || replicas.some(({ flags }) => flags.length) ? (
    <div>
      {isNamed && <strong>{name}</strong>}
      <StepFlags id={id} replicas={replicas} />
      {hints.length > 0 && (
        <Notice kind="info">
          {hints.map(hint => (
            <div key={hint.resource}>{hintLabel(trans, hint)}</div>
          ))}
        </Notice>
      )}
    </div>
  ) : null;
}

interface IStepUseProps {
  usage: RunUsage;
  step: StepUsage;
  chosen: number;
  onChoose(replica: number): void;
}

function StepUse({ usage: { series }, step, chosen, onChoose }: IStepUseProps) {
  const trans = useTrans();
  const { state, replicas } = step;
  if (!series && !replicas.some(({ latest }) => latest)) {
    return (
      <Empty>
        {state === 'reused'
          ? trans.__('This step was reused, so it used nothing in this run.')
          : isActive(state) || state === 'waiting'
            ? trans.__('Not sampled yet.')
            : trans.__('Not sampled.')}
      </Empty>
    );
  }
  const charted = replicas.at(series?.replica ?? chosen);
  return (
    <>
      {replicas.length > 0 && <ReplicaTable {...{ step, chosen, onChoose }} />}
      {series && replicas.length > 1 && <h4>{charted?.name}</h4>}
      {charted?.gpusMissing && (
        <div className="jp-slipway-Muted">{charted.gpusMissing.message}</div>
      )}
      {series && <UsageCharts series={series} replica={charted} />}
    </>
  );
}
