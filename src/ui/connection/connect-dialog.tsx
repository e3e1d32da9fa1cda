import { showErrorMessage } from '@jupyterlab/apputils';
import React from 'react';
import { IN_CLUSTER } from '../../contract/connection';
import { TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { SelectField } from '../common/select-field';
import type { Workbench } from '../shell/workbench';

const NO_CLUSTER = '';

export async function connectCluster(workbench: Workbench): Promise<boolean> {
  const { client, connection, lab } = workbench;
  const { trans } = lab;
  const { contexts, chosen, problem } = await client.call('connection', {});
  if (contexts.length === 0) {
    await showErrorMessage(
      trans.__('No cluster to connect'),
      problem?.message ??
        trans.__(
          'This server is not in a pod and has no kubeconfig. Save one as ~/.kube/config, or start JupyterLab with KUBECONFIG set, then try again.'
        )
    );
    return false;
  }
  const named = (name: string) => contexts.find(({ context }) => context === name);
  return showForm(workbench, {
    title: trans.__('Connect a cluster'),
    accept: trans.__('Connect'),
    initial: chosen ?? { context: contexts[0].context, namespace: contexts[0].namespace },
    fields: (values, change) => (
      <>
        <SelectField
          label={trans.__('Context')}
          help={named(values.context)?.server}
          value={values.context}
          onChange={context => change({ context, namespace: named(context)?.namespace ?? '' })}
        >
          {contexts.map(({ context }) => (
            <option key={context} value={context}>
              {context === IN_CLUSTER ? trans.__("This server's own account") : context}
            </option>
          ))}
          {chosen && !named(IN_CLUSTER) && (
            <option value={NO_CLUSTER}>{trans.__('None (disconnect)')}</option>
          )}
        </SelectField>
        <TextField
          label={trans.__('Namespace')}
          value={values.namespace}
          disabled={values.context === NO_CLUSTER}
          onChange={namespace => change({ namespace })}
        />
      </>
    ),
    async submit(choice) {
      const leaving = choice.context === NO_CLUSTER;
      const request = leaving ? client.call('disconnect', {}) : client.call('connect', choice);
      await withProgress(trans.__('Connecting…'), request);
      connection.choose(leaving ? 'local' : 'cluster');
    }
  });
}
