import React from 'react';
import { type Connection, IN_CLUSTER } from '../../contract/connection';
import { TargetOptions, TargetStatus } from '../burst/choice';
import { useBurstTargets } from '../burst/hooks';
import { isBurst } from '../burst/names';
import { Button, LinkButton, Notice } from '../common/controls';
import { useModel } from '../common/model';
import { SelectField } from '../common/select-field';
import { useTrans, useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { SignInNotice } from './sign-in';

/** The target, and whatever stands between the user and it. `full` shows the cluster even while local is chosen. */
export function TargetPicker({ full }: { full?: boolean }) {
  const { connection: model, lab } = useWorkbench();
  const { connection, lost } = useModel(model);
  const { trans, app } = lab;
  const burst = isBurst(model.target) ? model.target : undefined;
  useBurstTargets(burst ? [burst] : []);
  return (
    <div className="jp-slipway-Target">
      <SelectField
        label={trans.__('Target')}
        value={model.target}
        onChange={target => model.choose(target)}
      >
        <option value="local">{trans.__('This machine')}</option>
        {connection?.state !== 'none' && (
          <option value="cluster">
            {trans.__('Cluster: %1', connection?.chosen?.namespace ?? '…')}
          </option>
        )}
        <TargetOptions chosen={burst} />
      </SelectField>
      {lost && (
        <Notice kind={lost.code === 'unreachable' ? 'warning' : 'error'}>
          {lost.code === 'unreachable' && <strong>{trans.__('Stale.')} </strong>}
          {lost.message}
        </Notice>
      )}
      {burst && !lost && <TargetStatus name={burst} />}
      {connection?.state === 'none' && full && (
        <div className="jp-slipway-Prompt">
          <p>{trans.__('Run on Kubernetes, with more memory or GPUs.')}</p>
          <Button onClick={() => app.commands.execute(CommandIDs.connectCluster)}>
            {trans.__('Connect a cluster')}
          </Button>
        </div>
      )}
      {connection?.state === 'none' && !full && (
        <LinkButton onClick={() => app.commands.execute(CommandIDs.connectCluster)}>
          {trans.__('Use a cluster…')}
        </LinkButton>
      )}
      {connection?.chosen && !lost && (full || model.target === 'cluster') && (
        <ClusterStatus connection={connection} />
      )}
      {!lost &&
        connection?.signIns.map(signIn => <SignInNotice key={signIn.context} signIn={signIn} />)}
    </div>
  );
}

function ClusterStatus({ connection }: { connection: Connection }) {
  const { commands } = useWorkbench().lab.app;
  const trans = useTrans();
  const { chosen, problem, staleSince, storeProblem } = connection;
  // Its own notice says it, with what to do.
  const needsSignIn = connection.signIns.some(signIn => signIn.context === chosen?.context);
  // A watch that is already open outlives its credentials.
  const state = needsSignIn ? 'stale' : connection.state;
  const context =
    chosen?.context === IN_CLUSTER ? trans.__("this server's cluster") : chosen?.context;
  const labels = {
    none: '',
    connecting: trans.__('Connecting to %1', context),
    live: trans.__('Connected to %1', context),
    stale: trans.__('Not connected to %1', context)
  };
  return (
    <>
      <div className="jp-slipway-Connection" data-state={state}>
        <span title={labels[state]}>{labels[state]}</span>
        <LinkButton onClick={() => commands.execute(CommandIDs.connectCluster)}>
          {trans.__('Change')}
        </LinkButton>
      </div>
      {problem && !needsSignIn && (
        <Notice kind="warning">
          {staleSince && (
            <strong>
              {trans.__('Stale since %1.', new Date(staleSince).toLocaleTimeString())}{' '}
            </strong>
          )}
          {problem.message}
        </Notice>
      )}
      {storeProblem && !problem && !needsSignIn && (
        <Notice kind="warning">
          {storeProblem.message}
          <div className="jp-slipway-Actions">
            {storeProblem.code === 'no-store' && (
              <Button onClick={() => commands.execute(CommandIDs.createStore)}>
                {trans.__('Create a claim')}
              </Button>
            )}
            <Button onClick={() => commands.execute(CommandIDs.openSettings)}>
              {trans.__('Settings')}
            </Button>
          </div>
        </Notice>
      )}
    </>
  );
}
