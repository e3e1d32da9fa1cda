import React from 'react';
import { TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';

/** Without a name it asks for one. A namespace that does not work is refused, and this one stays. */
export async function switchNamespace(workbench: Workbench, name?: string): Promise<boolean> {
  const { client, lab } = workbench;
  const { app, trans } = lab;
  const { chosen } = await client.call('connection', {});
  if (!chosen) {
    return app.commands.execute(CommandIDs.connectCluster);
  }
  const submit = async ({ namespace }: { namespace: string }) =>
    void (await withProgress(
      trans.__('Connecting…'),
      client.call('connect', { context: chosen.context, namespace })
    ));
  if (name) {
    return submit({ namespace: name }).then(() => true);
  }
  const { namespaces } = await client.call('sharing', {});
  return showForm(workbench, {
    title: trans.__('Switch namespace'),
    accept: trans.__('Switch'),
    initial: { namespace: '' },
    focus: 'input',
    check: ({ namespace }) =>
      namespace ? undefined : trans.__('Namespace is empty; choose one, or type its name.'),
    fields: ({ namespace }, change) => (
      <TextField
        label={trans.__('Namespace')}
        help={trans.__(
          'Runs in %1 go on, and are shown again when you switch back.',
          chosen.namespace
        )}
        suggestions={namespaces}
        value={namespace}
        onChange={typed => change({ namespace: typed.trim() })}
      />
    ),
    submit
  });
}
