import React, { useCallback, useState } from 'react';
import { Button, LinkButton } from '../common/controls';
import { useSettled } from '../common/settled';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { PagedTable, Search, usePaged, When } from './paged';

export function ExperimentsTab() {
  const { client, pipelines, lab } = useWorkbench();
  const { app, trans } = lab;
  const [typed, setTyped] = useState('');
  const search = useSettled(typed.trim());
  const paged = usePaged(
    useCallback(paging => client.call('experiments', { ...paging, search }), [client, search])
  );
  return (
    <div className="jp-slipway-Browser">
      <div className="jp-slipway-Browser-bar">
        <Search label={trans.__('Search experiments by name')} value={typed} onChange={setTyped} />
        <Button onClick={() => app.commands.execute(CommandIDs.createExperiment)}>
          {trans.__('New experiment…')}
        </Button>
      </div>
      <PagedTable
        paged={paged}
        label={trans.__('Experiments')}
        headings={[
          trans.__('Experiment'),
          trans.__('Description'),
          trans.__('Created'),
          trans.__('Last run')
        ]}
        empty={
          search
            ? trans.__('No experiment matches.')
            : trans.__('No experiments yet. They group runs; the first run creates one.')
        }
        row={({ id, name, description, created, lastRun }) => (
          <tr key={id}>
            <td className="jp-mod-name">
              <LinkButton
                title={trans.__('Show its runs')}
                onClick={() => pipelines.update({ tab: 'runs', experiment: { id, name } })}
              >
                {name}
              </LinkButton>
            </td>
            <td className="jp-mod-name">{description}</td>
            <td>
              <When time={created} />
            </td>
            <td>
              <When time={lastRun} />
            </td>
          </tr>
        )}
      />
    </div>
  );
}
