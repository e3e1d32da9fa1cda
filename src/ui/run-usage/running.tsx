import React, { useCallback, useState } from 'react';
import type { ActiveRun } from '../../contract/run-usage';
import { isActive } from '../../core/runs/state';
import { LinkButton } from '../common/controls';
import { usePart } from '../common/model';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { burstLabel, stateLabel } from '../runs/labels';
import { CommandIDs } from '../shell/ids';
import { ReplicaGauges } from './replica-gauges';
import { StepFlags } from './step-flags';

const POLL_MS = 2500;
const FIRST_RUNS = 4;
const MOST_STEPS = 3;
const MOST_REPLICAS = 4;

/** What each active run uses now. While there is none, it asks nothing. */
export function RunningJobs() {
  const { client, runs: model, lab } = useWorkbench();
  const { trans } = lab;
  const [showsAll, setShowsAll] = useState(false);
  const isBusy = usePart(
    model,
    ({ runs }) => runs && [...runs.values()].some(r => isActive(r.state))
  );
  const isUnsure = usePart(model, ({ problem, problems }) => Boolean(problem ?? problems.length));
  const read = useCallback(() => client.call('activeUsage', {}), [client]);
  const { value, problem } = usePolled(isBusy ? read : null, POLL_MS);
  const isFlagged = ({ steps }: ActiveRun) =>
    steps.some(({ replicas }) => replicas.some(({ flags }) => flags.length));
  const runs = value?.runs ?? [];
  const shown = runs.filter((run, at) => showsAll || at < FIRST_RUNS || isFlagged(run));
  const whenEmpty = isUnsure
    ? trans.__('It is not known which runs are active.')
    : isBusy === false
      ? trans.__('No run is active.')
      : trans.__('Loading…');
  return (
    <div className="jp-slipway-RunningJobs">
      <Trouble message={(problem ?? value?.problems[0])?.message} stale={runs.length > 0} />
      {!runs.length && !problem && <div className="jp-slipway-Muted">{whenEmpty}</div>}
      {shown.map(run => (
        <RunningJob key={run.id} run={run} />
      ))}
      {shown.length < runs.length && (
        <LinkButton onClick={() => setShowsAll(true)}>
          {trans._n('Show %1 more run', 'Show %1 more runs', runs.length - shown.length)}
        </LinkButton>
      )}
    </div>
  );
}

function RunningJob({ run: { id, name, steps, problem } }: { run: ActiveRun }) {
  const { lab, runs, wanted } = useWorkbench();
  const { app, trans } = lab;
  const hasSeveral = usePart(runs, ({ runs }) => (runs?.get(id)?.steps.length ?? 0) > 1);
  const open = (step?: string) => {
    wanted.update({ place: step === undefined ? null : { id, step, tab: 'usage' } });
    void app.commands.execute(CommandIDs.openRun, { id });
  };
  const hasFlags = ({ flags }: { flags: unknown[] }) => flags.length > 0;
  const shown = steps.filter((step, at) => at < MOST_STEPS || step.replicas.some(hasFlags));
  return (
    <div className="jp-slipway-RunningJob" data-run={id} role="group" aria-label={name}>
      <LinkButton title={trans.__('Show what %1 uses', id)} onClick={() => open(steps[0]?.name)}>
        {name}
      </LinkButton>
      {problem && <div className="jp-slipway-Problem">{problem.message}</div>}
      {!steps.length && <div className="jp-slipway-Muted">{trans.__('No step is running.')}</div>}
      {shown.map(({ name, state, burst, replicas }) => {
        const facts = [
          hasSeveral && name,
          burst && burstLabel(trans, burst),
          state !== 'running' && stateLabel(trans, state)
        ].filter(Boolean);
        const first = replicas
          .toSorted((a, b) => Number(hasFlags(b)) - Number(hasFlags(a)))
          .slice(0, MOST_REPLICAS);
        const others = replicas.length - first.length;
        return (
          <div key={name} data-step={name}>
            {facts.length > 0 && <div className="jp-slipway-Muted">{facts.join(' · ')}</div>}
            <StepFlags id={id} replicas={replicas} />
            <div className="jp-slipway-RunningJob-replicas" onClick={() => open(name)}>
              {first.map(replica => (
                <ReplicaGauges key={replica.name} replica={replica} />
              ))}
            </div>
            {others > 0 && (
              <LinkButton onClick={() => open(name)}>
                {trans._n('%1 more replica', '%1 more replicas', others)}
              </LinkButton>
            )}
          </div>
        );
      })}
      {shown.length < steps.length && (
        <LinkButton onClick={() => open(steps[MOST_STEPS].name)}>
          {trans._n('%1 more step', '%1 more steps', steps.length - shown.length)}
        </LinkButton>
      )}
    </div>
  );
}
