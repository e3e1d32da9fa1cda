import React from 'react';
import { Compute } from '../../contract/notebook';
import type { Gang, Room } from '../../contract/training';
import { lacksImage } from '../../core/packages/proposal';
import { formatCost } from '../../core/profiles/describe';
import { FRAMEWORK_NAMES } from '../../core/training/gang';
import { Button, Empty, LinkButton, Notice } from '../common/controls';
import { Mark } from '../common/mark';
import { useModel } from '../common/model';
import { useTrans, useWorkbench } from '../common/view';
import { effectiveCompute } from '../profiles/picker';
import { kindLabel, nodesLabel, ranksLabel } from './labels';
import type { TrainModel } from './model';

/** What a submit of the form's values would do, or why it would be refused. */
export function Verdict({ model }: { model: TrainModel }) {
  const trans = useTrans();
  const { scopes, scope, preflight, step, problem, isChecking, refusal, choices } = useModel(model);
  const unread = model.subject.problem();
  if (unread) {
    return <Notice kind="error">{unread}</Notice>;
  }
  if (!scope) {
    return <Empty>{scopes ? trans.__('Choose what trains.') : trans.__('Reading…')}</Empty>;
  }
  if (!model.isComplete) {
    return <Empty>{trans.__('Correct the marked field to train.')}</Empty>;
  }
  // Another step may be the one without room. Its size is not the form's to change.
  const other = preflight?.steps.find(one => one.room && one.room.verdict !== 'fits')?.room;
  const room = other && step?.room?.verdict === 'fits' ? { ...other, largest: null } : step?.room;
  const lacksRoom = room && room.verdict !== 'fits' && room.message;
  const reasons = new Set([refusal, problem, preflight?.refusal].flatMap(text => text ?? []));
  // With an image in the form, it is another step that lacks one.
  const proposal = !choices.image.trim() && preflight?.proposal;
  const isImageless = proposal && preflight.refusal === lacksImage(proposal);
  const others = [...reasons].filter(
    text => !isImageless && !(lacksRoom && text.includes(lacksRoom))
  );
  const unchecked = [...new Set(preflight?.steps.flatMap(one => one.room?.unchecked ?? []))];
  return (
    <div className="jp-slipway-Verdict" aria-busy={isChecking}>
      {step?.training && <Size model={model} gang={step.training} hourly={step.hourlyCost} />}
      {lacksRoom && <NoRoom model={model} room={room} isRefused={reasons.size > 0} />}
      {proposal && (
        <Notice kind={isImageless ? 'error' : 'warning'}>
          {isImageless
            ? trans.__('No image is chosen. %1 suits this notebook.', proposal)
            : trans.__('The default image may lack the framework, which %1 has.', proposal)}
          <div className="jp-slipway-Actions">
            <Button onClick={() => model.change({ image: proposal })}>
              {trans.__('Use this image')}
            </Button>
          </div>
        </Notice>
      )}
      {others.map(text => (
        <Notice key={text} kind="error">
          {text}
        </Notice>
      ))}
      {preflight?.warnings.map((warning, at) => (
        <Notice key={at} kind="warning">
          {lacksRoom ? warning.replace(lacksRoom, '') : warning}
        </Notice>
      ))}
      <div className="jp-slipway-Verdict-state" role="status">
        {isChecking ? (
          <>
            <Mark kind="running" /> {trans.__('Checking…')}
          </>
        ) : reasons.size > 0 ? (
          <LinkButton onClick={() => model.checkAgain()}>{trans.__('Check again')}</LinkButton>
        ) : (
          !lacksRoom && (
            <>
              <Mark kind="succeeded" />
              {room ? trans.__('It fits now.') : trans.__('Ready to train.')}
            </>
          )
        )}
      </div>
      {unchecked.length > 0 && (
        <div className="jp-slipway-Muted">{trans.__('Not checked: %1.', unchecked.join('; '))}</div>
      )}
    </div>
  );
}

function Size({ model, gang, hourly }: { model: TrainModel; gang: Gang; hourly: number | null }) {
  const { connection, profiles, lab } = useWorkbench();
  const { trans } = lab;
  const { framework, kind, parameterServers, evaluator, deadline } = gang;
  const { compute, retries } = model.chosen;
  const facts = [
    FRAMEWORK_NAMES[framework],
    kind && kindLabel(trans, kind),
    parameterServers && trans._n('%1 parameter server', '%1 parameter servers', parameterServers),
    evaluator && trans.__('an evaluator')
  ];
  const cost = () => {
    if (hourly === null) {
      const { inherited } = model.state.scope!;
      const ownSize = Compute.parse({ profile: compute.profile || inherited.profile });
      return (
        effectiveCompute(profiles.of(connection.target), ownSize).price !== undefined &&
        trans.__("The cost is unknown: the profile's price is for its own size.")
      );
    }
    return deadline
      ? trans.__(
          'Estimated cost: %1 an hour, and at most %2',
          formatCost(hourly),
          formatCost((hourly * deadline * (retries + 1)) / 3600)
        )
      : trans.__('Estimated cost: %1 an hour', formatCost(hourly));
  };
  return (
    <div className="jp-slipway-Verdict-size">
      <strong>{ranksLabel(trans, gang)}</strong>
      <span className="jp-slipway-Muted">{facts.filter(Boolean).join(' · ')}</span>
      {model.runsOn !== 'local' && <span>{cost()}</span>}
    </div>
  );
}

function NoRoom({ model, room, isRefused }: { model: TrainModel; room: Room; isRefused: boolean }) {
  const trans = useTrans();
  const { isChecking, isSubmitting } = model.state;
  const { verdict, message, largest } = room;
  const disabled = isChecking || isSubmitting;
  const sizeLabel = ({ nodes, gpus }: NonNullable<Room['largest']>) =>
    gpus
      ? trans._n('Use %2 × %1 GPU', 'Use %2 × %1 GPUs', gpus, nodesLabel(trans, nodes))
      : trans.__('Use %1', nodesLabel(trans, nodes));
  return (
    <Notice kind={verdict === 'never' ? 'error' : isRefused ? 'warning' : 'info'}>
      <strong>{verdict === 'never' ? trans.__('It can never fit.') : trans.__('Busy now.')}</strong>{' '}
      {message}
      <div className="jp-slipway-Actions">
        {largest && (
          <Button
            disabled={disabled}
            onClick={() =>
              model.change({ nodes: String(largest.nodes), gpus: String(largest.gpus) })
            }
          >
            {sizeLabel(largest)}
          </Button>
        )}
        {verdict === 'busy' && isRefused && (
          <Button
            disabled={disabled}
            title={trans.__('Submit it now; it starts when all of it fits')}
            onClick={() => model.submit({ wait: true })}
          >
            {trans.__('Wait for room')}
          </Button>
        )}
      </div>
    </Notice>
  );
}
