import { Clipboard, Notification } from '@jupyterlab/apputils';
import type { Widget } from '@lumino/widgets';
import React, { useMemo } from 'react';
import type { ServedModel } from '../../contract/serving';
import { ids } from '../../core/lineage/ids';
import { useAnswer } from '../common/answer';
import { Button, LinkButton, Notice } from '../common/controls';
import { Facts } from '../common/facts';
import { useWorkbench, View } from '../common/view';
import { LineageTab } from '../lineage/tab';
import { useManaged } from '../managed/hooks';
import { ManagedPage } from '../managed/page';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { readModels, replicasLabel } from './labels';
import { TestRequest } from './test-request';
import { TrafficTab } from './traffic';

const KIND = 'inferenceservice';

export function createModelPage(workbench: Workbench, name: string): Widget {
  return new View(workbench, <ModelPage name={name} />);
}

function ModelPage({ name }: { name: string }) {
  const workbench = useWorkbench();
  const { client, lab } = workbench;
  const { trans } = lab;
  const shown = useManaged(KIND, readModels, name);
  const { item, may, execute } = shown;
  const loaded = item?.phase === 'ready' && `${item.storageUri} ${item.compute.image}`;
  const { value: warnings } = useAnswer(
    useMemo(
      () => (loaded ? () => client.call('modelWarnings', { name }) : null),
      [client, name, loaded]
    )
  );
  const start = () => workbench.reporting(() => client.call('startModel', { name }));
  const look = (model: ServedModel) => ({
    facts: [model.format, replicasLabel(trans, model)],
    buttons: model.phase !== 'deleting' && (
      <>
        {may?.change && /^stop/.test(model.phase) && (
          <Button primary onClick={start}>
            {trans.__('Start')}
          </Button>
        )}
        {may?.change && (
          <Button onClick={() => execute(CommandIDs.updateModel)}>{trans.__('Update…')}</Button>
        )}
        {may?.remove && (
          <Button onClick={() => execute(CommandIDs.deleteModel)}>{trans.__('Delete…')}</Button>
        )}
        {may && !may.change && !may.remove && (
          <span className="jp-slipway-Muted">{trans.__('This account may not change it.')}</span>
        )}
      </>
    ),
    notices: warnings?.notes.map(note => (
      <Notice key={note} kind="warning">
        {note}
      </Notice>
    )),
    tabs: [
      { key: 'endpoint', label: trans.__('Endpoint'), content: <Endpoint model={model} /> },
      { key: 'traffic', label: trans.__('Traffic'), content: <TrafficTab name={name} /> },
      ...(model.artifact
        ? [
            {
              key: 'lineage',
              label: trans.__('Lineage'),
              content: <LineageTab key={model.artifact.id} id={ids.served(name)} />
            }
          ]
        : [])
    ]
  });
  return <ManagedPage kind={KIND} aside={trans.__('Served model')} {...{ name, shown, look }} />;
}

function Endpoint({ model }: { model: ServedModel }) {
  const { app, trans } = useWorkbench().lab;
  const { url, internalUrl, path, artifact, compute, minReplicas, maxReplicas } = model;
  const address = (base: string | null) => {
    const whole = `${base?.replace(/\/$/, '')}${path}`;
    const copy = () => {
      Clipboard.copyToSystem(whole);
      Notification.success(trans.__('The URL is copied.'), { autoClose: 3000 });
    };
    return (
      base && (
        <>
          <code>{whole}</code> <LinkButton onClick={copy}>{trans.__('Copy')}</LinkButton>
        </>
      )
    );
  };
  const size = [
    compute.cpu && trans.__('%1 CPU', compute.cpu),
    compute.memory,
    Number(compute.gpus) > 0 && trans._n('%1 GPU', '%1 GPUs', Number(compute.gpus))
  ];
  return (
    <div className="jp-slipway-Endpoint">
      <Facts
        rows={[
          [trans.__('URL'), address(url) ?? trans.__('None yet')],
          [trans.__('Inside the cluster'), internalUrl !== url && address(internalUrl)],
          [
            trans.__('Model'),
            artifact && (
              <LinkButton
                onClick={() => app.commands.execute(CommandIDs.openArtifact, { id: artifact.id })}
              >
                {artifact.name}
              </LinkButton>
            )
          ],
          [trans.__('Storage'), model.storageUri],
          [trans.__('Runtime'), [model.runtime, compute.image].filter(Boolean).join(' · ')],
          [trans.__('Each replica'), size.filter(Boolean).join(' · ')],
          [
            trans.__('Replicas'),
            maxReplicas === null
              ? trans.__('At least %1', minReplicas)
              : maxReplicas > minReplicas
                ? trans.__('%1 to %2', minReplicas, maxReplicas)
                : String(minReplicas)
          ]
        ]}
      />
      <TestRequest model={model} />
    </div>
  );
}
