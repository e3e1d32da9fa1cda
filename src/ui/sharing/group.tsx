import React, { useMemo } from 'react';
import type { Sharing } from '../../contract/sharing';
import { Empty, LinkButton, Section } from '../common/controls';
import { useModel } from '../common/model';
import { usePolled } from '../common/polled';
import { SelectField } from '../common/select-field';
import { Trouble } from '../common/trouble';
import { useTrans, useWorkbench } from '../common/view';
import { useUnfolded } from '../managed/group';
import { SHARING } from '../managed/model';
import { CommandIDs } from '../shell/ids';

export function SharingGroup() {
  const { client, connection, lab } = useWorkbench();
  const { app, trans } = lab;
  const { open, anchor, onToggle } = useUnfolded(SHARING);
  const namespace = useModel(connection).connection?.chosen?.namespace ?? '';
  const read = useMemo(() => (open ? () => client.call('sharing', {}) : null), [client, open]);
  const { value, problem } = usePolled(read, null);
  const switchTo = (args = {}) => app.commands.execute(CommandIDs.switchNamespace, args);
  return (
    <div ref={anchor} data-managed="sharing">
      <Section id={SHARING} title={trans.__('Sharing')} {...{ open, onToggle }}>
        <Trouble message={problem?.message} stale={value !== null} />
        {!value && !problem && <Empty>{trans.__('Loading…')}</Empty>}
        {value && (
          <>
            <Members sharing={value} />
            <SelectField
              label={trans.__('Namespace')}
              help={
                value.isComplete
                  ? undefined
                  : trans.__('This account may not list namespaces, so it may have others.')
              }
              value={namespace}
              onChange={chosen => switchTo({ namespace: chosen })}
            >
              {value.namespaces.map(one => (
                <option key={one}>{one}</option>
              ))}
            </SelectField>
            {!value.isComplete && (
              <LinkButton onClick={() => switchTo()}>{trans.__('Another namespace…')}</LinkButton>
            )}
          </>
        )}
      </Section>
    </div>
  );
}

function Members({ sharing: { members, missing, manageUrl } }: { sharing: Sharing }) {
  const trans = useTrans();
  const roles = new Map([
    ['owner', trans.__('Owner')],
    ['admin', trans.__('Admin')],
    ['edit', trans.__('Can edit')],
    ['view', trans.__('Can view')]
  ]);
  return (
    <>
      <ul className="jp-slipway-Files" aria-label={trans.__('Who shares the namespace')}>
        {members.map(({ user, role }) => (
          <li key={user}>
            <span title={user}>{user}</span>
            <span className="jp-slipway-Muted">{roles.get(role) ?? role}</span>
          </li>
        ))}
      </ul>
      {missing && <span className="jp-slipway-Muted">{missing.message}</span>}
      {!missing && members.every(({ role }) => role === 'owner') && (
        <span className="jp-slipway-Muted">{trans.__('It has no contributors.')}</span>
      )}
      <span className="jp-slipway-Muted">
        {trans.__("Only its owner can add one, in Kubeflow's dashboard.")}{' '}
        {manageUrl ? (
          <a className="jp-slipway-Link" href={manageUrl} target="_blank" rel="noreferrer">
            {trans.__('Manage contributors')}
          </a>
        ) : (
          trans.__("For a link, set Kubeflow's address in Slipway's settings.")
        )}
      </span>
    </>
  );
}
