import type { Widget } from '@lumino/widgets';
import React from 'react';
import { type ListedProfile, TEAM_CONFIG_MAP } from '../../contract/profiles';
import { savedForm } from '../../core/profiles/profile';
import { Button, Empty, LinkButton, Notice } from '../common/controls';
import { usePart } from '../common/model';
import { useWorkbench, View } from '../common/view';
import type { Workbench } from '../shell/workbench';
import { saveProfiles } from './actions';
import { Import } from './import';
import { sourceLabel } from './labels';
import { useProfiles } from './model';
import { ProfileTable } from './table';

export function createProfilesPage(workbench: Workbench): Widget {
  return new View(workbench, <ProfilesPage />);
}

function ProfilesPage() {
  const workbench = useWorkbench();
  const { profiles: model, connection, lab } = workbench;
  const { trans, app } = lab;
  const namespace = usePart(connection, state => state.connection?.chosen?.namespace ?? null);
  const { list, problem } = useProfiles(model, namespace ? 'cluster' : 'local');
  const share = (profile: ListedProfile) =>
    workbench.reporting(() =>
      saveProfiles(workbench, {
        text: JSON.stringify(savedForm(profile)),
        found: [profile],
        share: true
      })
    );
  return (
    <div className="jp-slipway-FormPage jp-slipway-Profiles">
      <header>
        <div>
          <h2>{trans.__('Compute profiles')}</h2>
          <span className="jp-slipway-Muted">
            {namespace
              ? trans.__(
                  'From your settings, and the ConfigMap %1 in %2.',
                  TEAM_CONFIG_MAP,
                  namespace
                )
              : trans.__("From your settings. Connect a cluster to see your team's too.")}
          </span>
        </div>
        <div className="jp-slipway-Actions">
          <Button onClick={() => model.refresh()}>{trans.__('Refresh')}</Button>
          <Button
            onClick={() =>
              app.commands.execute('settingeditor:open', {
                query: 'Slipway',
                settingEditorType: 'json'
              })
            }
          >
            {trans.__('Edit in the settings')}
          </Button>
        </div>
      </header>
      {problem && <Notice kind="error">{problem}</Notice>}
      {list?.teamProblem && (
        <Notice kind="warning">
          <strong>
            {list.teamProblem.code === 'forbidden'
              ? trans.__("This account may not read the team's profiles.")
              : trans.__("The team's profiles cannot be read.")}
          </strong>{' '}
          {list.teamProblem.message}
        </Notice>
      )}
      {list?.problems.map(message => (
        <Notice key={message} kind="warning">
          {message}
        </Notice>
      ))}
      {!list && !problem && <Empty>{trans.__('Reading the profiles…')}</Empty>}
      {list?.profiles.length === 0 && (
        <Empty>{trans.__('There are no profiles yet. Import some below.')}</Empty>
      )}
      {list && list.profiles.length > 0 && (
        <ProfileTable
          label={trans.__('Profiles')}
          profiles={list.profiles}
          lastHeading={trans.__('Source')}
          last={profile => (
            <>
              {sourceLabel(trans, profile.source)}{' '}
              {namespace && profile.source === 'settings' && (
                <LinkButton
                  aria-label={trans.__('Share %1', profile.name)}
                  onClick={() => share(profile)}
                >
                  {trans.__('Share')}
                </LinkButton>
              )}
            </>
          )}
        />
      )}
      <Import known={list?.profiles ?? []} namespace={namespace} />
    </div>
  );
}
