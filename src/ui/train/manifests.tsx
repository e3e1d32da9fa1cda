import { Clipboard, Notification } from '@jupyterlab/apputils';
import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';
import { notebookName } from '../../core/format';
import { Button, Section } from '../common/controls';
import { useModel } from '../common/model';
import { useWorkbench } from '../common/view';
import type { Workbench } from '../shell/workbench';
import type { TrainModel } from './model';

const NOTICE_MS = 6000;

/** The YAML of what a submit would create. */
export function Manifests({ model }: { model: TrainModel }) {
  const workbench = useWorkbench();
  const { trans } = workbench.lab;
  const { preflight, isChecking } = useModel(model);
  const yaml = model.isComplete && preflight?.yaml;
  return yaml ? (
    <Section title={trans.__('YAML')}>
      <div className="jp-slipway-Actions">
        <Button disabled={isChecking} onClick={() => Clipboard.copyToSystem(yaml)}>
          {trans.__('Copy')}
        </Button>
        <Button
          disabled={isChecking}
          onClick={() => workbench.reporting(() => saveBeside(workbench, model.subject.path, yaml))}
        >
          {trans.__('Save as a file')}
        </Button>
      </div>
      <div className="jp-slipway-Muted">
        {trans.__(
          'To apply it yourself, use "jupyter slipway compile", which also uploads the code.'
        )}
      </div>
      <div className="jp-slipway-Yaml">
        <pre tabIndex={0} aria-label={trans.__('YAML')}>
          {yaml}
        </pre>
      </div>
    </Section>
  ) : null;
}

/** Under a name that is free, so that nothing is written over. */
async function saveBeside({ lab: { app, trans } }: Workbench, source: string, content: string) {
  const { contents } = app.serviceManager;
  const folder = source.slice(
    0,
    source.length - PathExt.basename(contents.localPath(source)).length
  );
  const listing: { name: string }[] = (await contents.get(folder, { content: true })).content;
  const taken = new Set(listing.map(({ name }) => name.toLowerCase()));
  const stem = `${notebookName(contents.localPath(source))}-job`;
  let name = `${stem}.yaml`;
  for (let copy = 2; taken.has(name.toLowerCase()); copy += 1) {
    name = `${stem}-${copy}.yaml`;
  }
  const path = folder + name;
  await contents.save(path, { type: 'file', format: 'text', content });
  const open = () => void app.commands.execute('docmanager:open', { path });
  Notification.success(trans.__('Saved %1.', name), {
    autoClose: NOTICE_MS,
    actions: [{ label: trans.__('Open'), callback: open }]
  });
}
