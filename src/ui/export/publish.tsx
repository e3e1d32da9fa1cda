import { Notification } from '@jupyterlab/apputils';
import React from 'react';
import type { Published } from '../../contract/exports';
import { notebookName } from '../../core/format';
import { TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { SelectField } from '../common/select-field';
import { connectCluster } from '../connection/connect-dialog';
import { consentsForCluster } from '../secrets/consent';
import type { Workbench } from '../shell/workbench';
import { liveSource } from './export';
import { showNotes, Warnings } from './outcome';

const MOST_SUGGESTED = 200;
const NOTICE_MS = 6000;

/** Returns the ids of what was published, unless the user thinks better of it. */
export async function publish(workbench: Workbench, path: string): Promise<Published | undefined> {
  const { client, connection, lab } = workbench;
  const { trans } = lab;
  if (connection.state.connection?.state === 'none' && !(await connectCluster(workbench))) {
    return undefined;
  }
  if (!(await consentsForCluster(workbench, { ...(await liveSource(lab, path)), path }))) {
    return undefined;
  }
  const own = notebookName(path);
  const pages = await withProgress(
    trans.__('Asking Kubeflow Pipelines…'),
    Promise.all(
      [own, ''].map(search => client.call('publishedPipelines', { search, limit: MOST_SUGGESTED }))
    )
  );
  const names = [...new Set(pages.flatMap(({ items }) => items.map(({ name }) => name)))];
  let published: Published | undefined;
  await showForm(workbench, {
    title: trans.__('Publish to Kubeflow Pipelines'),
    accept: trans.__('Publish'),
    initial: { name: own, asVersion: names.includes(own), version: '', description: '' },
    focus: 'input',
    fields: ({ name, asVersion, version, description }, change) => (
      <>
        <SelectField
          label={trans.__('Publish as')}
          value={asVersion ? 'version' : 'pipeline'}
          onChange={kind => change({ asVersion: kind === 'version' })}
        >
          <option value="pipeline">{trans.__('A new pipeline')}</option>
          <option value="version" disabled={names.length === 0}>
            {trans.__('A new version of a pipeline')}
          </option>
        </SelectField>
        <TextField
          label={trans.__('Pipeline')}
          value={name}
          suggestions={asVersion ? names : undefined}
          problem={
            !asVersion && names.includes(name.trim())
              ? trans.__('This name is taken; publish a new version, or choose another.')
              : undefined
          }
          onChange={typed => change({ name: typed })}
        />
        {asVersion && (
          <TextField
            label={trans.__('Version')}
            placeholder={trans.__('Named after the time')}
            value={version}
            onChange={typed => change({ version: typed })}
          />
        )}
        <TextField
          label={trans.__('Description')}
          hint={trans.__('optional')}
          value={description}
          onChange={typed => change({ description: typed })}
        />
        <p className="jp-slipway-Muted">
          {trans.__('The code and files are published as they are now. Nothing runs yet.')}
        </p>
      </>
    ),
    async submit(values) {
      if (!values.name.trim()) {
        throw new Error(trans.__('The pipeline has no name; type one.'));
      }
      const request = client.call('publish', { ...(await liveSource(lab, path)), ...values });
      published = await withProgress(trans.__('Publishing %1…', values.name), request);
    }
  });
  if (published) {
    announce(workbench, published);
  }
  return published;
}

function announce(workbench: Workbench, { name, version, warnings }: Published): void {
  const { trans } = workbench.lab;
  const title =
    version === name
      ? trans.__('Published %1', name)
      : trans.__('Published the version %1 of %2', version, name);
  if (warnings.length) {
    void showNotes(workbench, title, <Warnings warnings={warnings} />);
  } else {
    Notification.success(title, { autoClose: NOTICE_MS });
  }
}
