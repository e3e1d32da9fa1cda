import { Dialog, Notification, showDialog } from '@jupyterlab/apputils';
import React from 'react';
import { Deployment } from '../../contract/notebook';
import type { ServedModel } from '../../contract/serving';
import { toLabelName } from '../../core/kubernetes/names';
import { freeName } from '../../core/managed/names';
import { FORMATS } from '../../core/serving/formats';
import { deploymentProblems, longestName, sizeProblems } from '../../core/serving/problems';
import { Notice } from '../common/controls';
import { confirm, showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { SelectField } from '../common/select-field';
import { requireItem } from '../managed/guards';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import {
  firstOf,
  type IValues,
  NameAndFormat,
  SizeFields,
  toDeployment,
  toValues,
  Verdict
} from './fields';
import { readModels } from './labels';

/** Returns the served model's name. Without an artifact's id it asks for one. */
export async function deployArtifact(workbench: Workbench, given?: string) {
  const { client, connection, lab } = workbench;
  const { app, trans } = lab;
  const served = await readModels(client);
  if (served.missing || !served.may.create) {
    const body =
      served.missing?.message ??
      trans.__('This account may not create InferenceServices; ask an admin for that right.');
    await showDialog({
      title: trans.__('No model can be deployed'),
      body,
      buttons: [Dialog.okButton()]
    });
    return null;
  }
  const id = given ?? (await chooseModel(workbench));
  if (!id) {
    return null;
  }
  const [item, offer] = await withProgress(
    trans.__('Reading the model…'),
    Promise.all([client.call('artifact', { id }), client.call('modelOffer', { id })])
  );
  const namespace = connection.state.connection?.chosen?.namespace ?? '';
  const taken = served.items.map(({ name }) => name);
  const stem = toLabelName(item.run?.name ?? item.name, 'model');
  const libraries = Object.entries(offer.libraries).map(pair => pair.join(' '));
  const replaced = ({ name }: IValues) =>
    served.may.change ? served.items.find(one => one.name === name.trim() && one.artifact) : null;
  const send = (values: IValues, dryRun: boolean) =>
    client.call('deploy', {
      ...toDeployment(values),
      ...{ artifact: id, replace: Boolean(replaced(values)), dryRun }
    });
  const check = (values: IValues) => send(values, true);
  const initial = toValues(
    Deployment.parse({
      name: freeName(stem, taken, longestName(namespace)),
      format: offer.formats.at(0)
    })
  );
  const sizeOf = (values: IValues) =>
    JSON.stringify([values.compute, values.minReplicas, values.maxReplicas]);
  let name = '';

  const isDone = await showForm<IValues>(workbench, {
    title: trans.__('Deploy %1', item.name),
    accept: trans.__('Deploy'),
    focus: 'input',
    initial,
    fields(values, change) {
      const problems = deploymentProblems(toDeployment(values), namespace);
      const old = replaced(values);
      const isComplete = values.format && !Object.keys(problems).length;
      // Naming one that is served takes over its size, unless another was typed.
      const rename = (changes: Partial<IValues>) => {
        const other =
          changes.name !== undefined &&
          sizeOf(values) === sizeOf(initial) &&
          replaced({ ...values, ...changes });
        change({ ...(other && { ...valuesOf(other), format: values.format }), ...changes });
      };
      return (
        <>
          {offer.problem && <Notice kind="warning">{offer.problem}</Notice>}
          <NameAndFormat
            {...{ values, problems }}
            change={rename}
            unchosen={offer.problem ? trans.__('Choose one') : undefined}
            help={libraries.length ? trans.__('Made with %1.', libraries.join(', ')) : undefined}
          />
          {values.format && offer.formats.length > 0 && !offer.formats.includes(values.format) && (
            <Notice kind="warning">
              {trans.__(
                '%1 looks like a %2 model, which the %3 runtime cannot load; check the format.',
                item.name,
                FORMATS[offer.formats[0]].title,
                FORMATS[values.format].title
              )}
            </Notice>
          )}
          {old && (
            <Notice kind="info">
              {trans.__('This replaces the model of %1 in place. Its URL stays.', old.name)}
            </Notice>
          )}
          <SizeFields {...{ values, problems, change }} />
          <Verdict values={isComplete ? values : null} check={check} />
        </>
      );
    },
    check: values => firstOf(deploymentProblems(toDeployment(values), namespace)),
    async submit(values) {
      await withProgress(trans.__('Storing the model for its runtime…'), send(values, false));
      name = values.name.trim();
    }
  });
  return isDone ? app.commands.execute(CommandIDs.openModel, { name }).then(() => name) : null;
}

async function chooseModel(workbench: Workbench): Promise<string | null> {
  const { trans } = workbench.lab;
  const { items } = await workbench.client.call('artifacts', { kind: 'model' });
  const models = items.filter(one => !one.problem);
  if (!models.length) {
    throw new Error(
      trans.__('No run has made a model yet; run a notebook that fits or saves one.')
    );
  }
  let chosen: string | null = null;
  await showForm(workbench, {
    title: trans.__('Deploy a model'),
    accept: trans.__('Next'),
    focus: 'select',
    initial: { id: models[0].id },
    fields: (values, change) => (
      <SelectField label={trans.__('Model')} value={values.id} onChange={id => change({ id })}>
        {models.map(({ id, name, run }) => (
          <option key={id} value={id}>
            {run ? `${name} (${run.id})` : name}
          </option>
        ))}
      </SelectField>
    ),
    submit: async ({ id }) => void (chosen = id)
  });
  return chosen;
}

function valuesOf({ name, compute, minReplicas, maxReplicas }: ServedModel): IValues {
  const most = maxReplicas ?? Math.max(minReplicas, 1);
  return toValues({ name, compute, minReplicas, maxReplicas: most });
}

export async function updateModel(workbench: Workbench, name: string): Promise<boolean> {
  const { client, lab } = workbench;
  const { trans } = lab;
  const model = requireItem(trans, await readModels(client), name);
  const initial = valuesOf(model);
  // What is not touched is not sent: a new size restarts the replicas, and no maximum may mean no limit.
  const send = (values: IValues, dryRun: boolean) => {
    const { compute, minReplicas, maxReplicas } = toDeployment(values);
    const isResized = JSON.stringify(compute) !== JSON.stringify(initial.compute);
    return client.call('updateModel', {
      ...{ name, dryRun, minReplicas },
      ...(isResized && { compute }),
      ...(values.maxReplicas !== initial.maxReplicas && { maxReplicas })
    });
  };
  const check = (values: IValues) => send(values, true);
  return showForm<IValues>(workbench, {
    title: trans.__('Update %1', name),
    accept: trans.__('Update'),
    initial,
    fields(values, change) {
      const problems = sizeProblems(toDeployment(values));
      return (
        <>
          {model.artifact && (
            <p className="jp-slipway-Muted">
              {trans.__('To serve another model here, deploy that under the name %1.', name)}
            </p>
          )}
          <SizeFields {...{ values, problems, change }} />
          <Verdict values={Object.keys(problems).length ? null : values} check={check} />
        </>
      );
    },
    check: values => firstOf(sizeProblems(toDeployment(values))),
    async submit(values) {
      await send(values, false);
    }
  });
}

export async function deleteModel({ client, lab: { trans } }: Workbench, name: string) {
  const isSure = await confirm(
    trans.__('Delete the served model %1?', name),
    trans.__('Its URL stops answering. The artifact that it came from stays.'),
    trans.__('Delete'),
    trans.__('Keep')
  );
  if (isSure) {
    const { notes } = await withProgress(
      trans.__('Deleting…'),
      client.call('deleteModel', { name })
    );
    notes.forEach(note => Notification.warning(note));
  }
  return isSure;
}
