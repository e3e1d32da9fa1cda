import React from 'react';
import type { ClaimRequest } from '../../contract/connection';
import { sizeProblem } from '../../core/plan/compute';
import { TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import { SelectField } from '../common/select-field';
import type { Workbench } from '../shell/workbench';

export function createStore(workbench: Workbench): Promise<boolean> {
  const { trans } = workbench.lab;
  return showForm<ClaimRequest>(workbench, {
    title: trans.__('Create a claim for the store'),
    accept: trans.__('Create'),
    initial: { size: '10Gi', accessMode: 'ReadWriteOnce', storageClass: '' },
    fields: (values, change) => (
      <>
        <p>{trans.__('Cluster runs keep their code, logs and files on this volume claim.')}</p>
        <TextField
          label={trans.__('Size')}
          value={values.size}
          problem={sizeProblem(trans.__('Size'), values.size.trim())}
          onChange={size => change({ size })}
        />
        <SelectField
          label={trans.__('Access')}
          help={trans.__('Only some storage classes offer the second.')}
          value={values.accessMode}
          onChange={accessMode => change({ accessMode })}
        >
          <option value="ReadWriteOnce">{trans.__('Runs share one node (ReadWriteOnce)')}</option>
          <option value="ReadWriteMany">{trans.__('Runs use any node (ReadWriteMany)')}</option>
        </SelectField>
        <TextField
          label={trans.__('Storage class')}
          placeholder={trans.__("The cluster's default")}
          value={values.storageClass}
          onChange={storageClass => change({ storageClass })}
        />
      </>
    ),
    async submit({ size, accessMode, storageClass }) {
      await workbench.client.call('createClaim', {
        size: size.trim(),
        accessMode,
        storageClass: storageClass.trim()
      });
    }
  });
}
