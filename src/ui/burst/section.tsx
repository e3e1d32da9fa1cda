import React, { useEffect, useId, useRef, useState } from 'react';
import type { BurstTarget } from '../../contract/burst';
import { CheckList } from '../common/check-list';
import { Button, Empty, LinkButton, Notice, Section } from '../common/controls';
import { Mark } from '../common/mark';
import { useModel } from '../common/model';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { useBurstTargets } from './hooks';
import { standingOf } from './standing';

const FIRST_SHOWN = 5;

/** The other clusters. It is there with a cluster to hold their Secrets, or with a context. */
export function BurstSection() {
  const { burst, connection: link, lab } = useWorkbench();
  const { app, trans } = lab;
  const { connection, lost } = useModel(link);
  const { list, problem, open, unfolded } = useBurstTargets([]);
  const [showsAll, setShowsAll] = useState(false);
  const targets = list?.targets ?? [];
  if (!connection?.chosen && targets.length === 0) {
    return null;
  }
  // What the target picker above already says is not said again.
  const isSaid = Boolean(lost ?? connection?.problem);
  const isUnknown = Boolean(problem ?? list?.problem);
  const shown = targets.filter(({ name }, at) => showsAll || at < FIRST_SHOWN || name === unfolded);
  return (
    <Section
      id="burst"
      title={trans.__('Burst targets')}
      summary={targets.length && !isUnknown ? String(targets.length) : ''}
      open={open}
      onToggle={isOpen => burst.update({ open: isOpen })}
    >
      {!isSaid && <Trouble message={problem?.message} stale={list !== null} />}
      {!isSaid && list?.problem && (
        <Notice kind="warning">
          {list.problem.code === 'forbidden' && (
            <strong>{trans.__('Targets in Secrets cannot be listed.')} </strong>
          )}
          {list.problem.message}
        </Notice>
      )}
      {targets.length === 0 && (isSaid || !isUnknown) && (
        <Empty>
          {isUnknown
            ? trans.__('They cannot be listed now.')
            : list
              ? trans.__('None yet. A burst target is another cluster that steps can run on.')
              : trans.__('Loading…')}
        </Empty>
      )}
      {shown.length > 0 && (
        <ul className="jp-slipway-BurstTargets">
          {shown.map(target => (
            <TargetRow key={target.name} target={target} />
          ))}
        </ul>
      )}
      {shown.length < targets.length && (
        <LinkButton onClick={() => setShowsAll(true)}>
          {trans.__('Show %1 more', targets.length - shown.length)}
        </LinkButton>
      )}
      <LinkButton onClick={() => app.commands.execute(CommandIDs.addBurstTarget)}>
        {trans.__('Add burst target…')}
      </LinkButton>
    </Section>
  );
}

function TargetRow({ target }: { target: BurstTarget }) {
  const { burst, lab } = useWorkbench();
  const { app, trans } = lab;
  const state = useModel(burst);
  const id = useId();
  const row = useRef<HTMLLIElement>(null);
  const { name, source, server, namespace, defaultImage } = target;
  const { mark, label, quota, fault } = standingOf(trans, state, name);
  const health = state.health.get(name);
  const checks = target.problem ? undefined : health?.value?.checks;
  const isUnfolded = state.unfolded === name;
  // A command may unfold it from elsewhere.
  useEffect(
    () => void (isUnfolded && row.current?.scrollIntoView({ block: 'nearest' })),
    [isUnfolded]
  );
  const execute = (command: string) => () => app.commands.execute(command, { name });
  const facts = [
    [trans.__('Server'), server],
    [trans.__('Namespace'), namespace],
    [trans.__('Image'), defaultImage]
  ].filter(([, value]) => value);
  return (
    <li ref={row} data-target={name}>
      <button
        type="button"
        className="jp-slipway-RunRow-open"
        title={fault ?? name}
        aria-expanded={isUnfolded}
        aria-controls={isUnfolded ? id : undefined}
        onClick={() => burst.update({ unfolded: isUnfolded ? null : name })}
      >
        <Mark kind={mark} />
        <span className="jp-slipway-RunRow-name">{name}</span>
        <span className="jp-slipway-BurstTargets-facts jp-slipway-Muted">
          {[label, quota].filter(Boolean).join(' · ')}
        </span>
      </button>
      {isUnfolded && (
        <div id={id} className="jp-slipway-BurstTargets-details">
          <div className="jp-slipway-Actions">
            {!target.problem && (
              <Button aria-disabled={health?.isAsking} onClick={() => burst.test(name)}>
                {health?.isAsking
                  ? trans.__('Testing…')
                  : health
                    ? trans.__('Test again')
                    : trans.__('Test')}
              </Button>
            )}
            {source === 'secret' && (
              <>
                <Button onClick={execute(CommandIDs.editBurstTarget)}>{trans.__('Edit')}</Button>
                <Button onClick={execute(CommandIDs.removeBurstTarget)}>
                  {trans.__('Remove')}
                </Button>
              </>
            )}
          </div>
          {fault && !checks && <Notice kind="error">{fault}</Notice>}
          <dl className="jp-slipway-Muted">
            {facts.map(([term, value]) => (
              <React.Fragment key={term}>
                <dt>{term}</dt>
                <dd>{value}</dd>
              </React.Fragment>
            ))}
          </dl>
          {checks && <CheckList checks={checks} busy={Boolean(health?.isAsking)} />}
          {source === 'context' && !health && (
            <div className="jp-slipway-Muted">
              {trans.__('A context may ask you to sign in, so it is tested only once chosen.')}
            </div>
          )}
        </div>
      )}
    </li>
  );
}
