import type { TranslationBundle } from '@jupyterlab/translation';
import React, { type ReactNode, useRef } from 'react';
import type { PipelinesConnection, PipelinesFault } from '../../contract/pipelines';
import { Button, Empty, Notice } from '../common/controls';
import { usePart } from '../common/model';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { usePipelines } from './hooks';

export function faultLabel(trans: TranslationBundle, fault: PipelinesFault): string {
  return {
    'no-token': trans.__('No token'),
    'wrong-audience': trans.__('Wrong audience'),
    expired: trans.__('Token expired'),
    rejected: trans.__('Sign-in refused'),
    login: trans.__('Sign-in needed'),
    'wrong-namespace': trans.__('Wrong namespace'),
    'too-old': trans.__('Version too old'),
    unreachable: trans.__('No answer'),
    certificate: trans.__('Certificate not trusted'),
    settings: trans.__('Wrong settings')
  }[fault];
}

/** The commands that can mend a fault, the likeliest first. */
const REMEDIES: Record<PipelinesFault, ('signIn' | 'namespace' | 'settings')[]> = {
  'no-token': ['signIn'],
  'wrong-audience': ['signIn'],
  expired: ['signIn'],
  rejected: ['signIn'],
  login: ['signIn'],
  'wrong-namespace': ['namespace', 'signIn'],
  'too-old': [],
  unreachable: ['settings'],
  certificate: ['settings'],
  settings: ['settings']
};

/** What is wrong with the connection, and the buttons that mend it. */
export function Fault({ link }: { link: PipelinesConnection }) {
  const { app, trans } = useWorkbench().lab;
  const { problem, needsPodDefault, hasSavedCredential } = link;
  if (!problem) {
    return null;
  }
  const offers = {
    podDefault: [CommandIDs.showPodDefault, trans.__('Show the PodDefault…')],
    signIn: [CommandIDs.signInPipelines, trans.__('Sign in…')],
    signOut: [CommandIDs.signOutPipelines, trans.__('Sign out')],
    namespace: [CommandIDs.connectCluster, trans.__('Change namespace…')],
    settings: [CommandIDs.openSettings, trans.__('Settings')]
  };
  const remedies = [
    ...(needsPodDefault ? (['podDefault'] as const) : []),
    ...REMEDIES[problem.fault],
    ...(hasSavedCredential && problem.code === 'forbidden' ? (['signOut'] as const) : [])
  ];
  return (
    <Notice kind="warning">
      <div data-fault={problem.fault}>
        <strong>{faultLabel(trans, problem.fault)}.</strong> {problem.message}
      </div>
      <div className="jp-slipway-Actions">
        {remedies.map(remedy => (
          <Button key={remedy} onClick={() => app.commands.execute(offers[remedy][0])}>
            {offers[remedy][1]}
          </Button>
        ))}
        <CheckAgain />
      </div>
    </Notice>
  );
}

function CheckAgain() {
  const { pipelines, lab } = useWorkbench();
  const isAsking = usePart(pipelines, state => state.isAsking);
  // Not disabled, which would take the keyboard's focus from it at each poll.
  return (
    <Button aria-busy={isAsking} onClick={() => pipelines.checkUnlessWithin(0)}>
      {lab.trans.__('Check again')}
    </Button>
  );
}

export function NoPipelines() {
  const { app, trans } = useWorkbench().lab;
  return (
    <div className="jp-slipway-Prompt">
      <p>
        {trans.__(
          'No Kubeflow Pipelines was found here, so steps run as jobs. If the cluster has one, give its address in the settings.'
        )}
      </p>
      <div className="jp-slipway-Actions">
        <Button onClick={() => app.commands.execute(CommandIDs.openSettings)}>
          {trans.__('Settings')}
        </Button>
        <CheckAgain />
      </div>
    </div>
  );
}

/** Its children while Pipelines can be used, and else the reason, so that none shows as empty. */
export function WithPipelines({ children }: { children: ReactNode }) {
  const { connection, lab } = useWorkbench();
  const { app, trans } = lab;
  const { place, link, problem } = usePipelines();
  const hasNoCluster = usePart(connection, state => state.connection?.state === 'none');
  const lost = usePart(connection, state => state.lost);
  const readyAt = useRef<string | null>(null);
  if (link?.state === 'ready') {
    readyAt.current = place;
  }
  // What was read before an outage stays, and says itself that it is stale.
  const isStale = link?.problem?.fault === 'unreachable' && readyAt.current === place;
  if (link?.state === 'ready' || isStale) {
    return <React.Fragment key={place}>{children}</React.Fragment>;
  }
  if (hasNoCluster) {
    return (
      <div className="jp-slipway-Prompt">
        <p>{trans.__('Kubeflow Pipelines runs on a cluster, and none is connected.')}</p>
        <Button onClick={() => app.commands.execute(CommandIDs.connectCluster)}>
          {trans.__('Connect a cluster')}
        </Button>
      </div>
    );
  }
  if (link) {
    return link.problem ? <Fault link={link} /> : <NoPipelines />;
  }
  const message = (problem ?? lost)?.message;
  return message ? (
    <Trouble message={message} stale={false} />
  ) : (
    <Empty>{trans.__('Loading…')}</Empty>
  );
}
