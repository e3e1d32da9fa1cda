import React, { useCallback, useState } from 'react';
import type { PublishedPipeline } from '../../contract/pipelines';
import { listed } from '../../core/format';
import { Checkbox, LinkButton } from '../common/controls';
import { usePart } from '../common/model';
import { useSettled } from '../common/settled';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { PagedTable, Search, usePaged, When } from './paged';
import { startVersion } from './start';

export function PublishedTab() {
  const { client, pipelines, lab } = useWorkbench();
  const { app, trans } = lab;
  const isMultiUser = usePart(pipelines, ({ link }) => link?.multiUser);
  const [typed, setTyped] = useState('');
  const [shared, setShared] = useState(false);
  const [opened, setOpened] = useState<PublishedPipeline | null>(null);
  const search = useSettled(typed.trim());
  const paged = usePaged(
    useCallback(
      paging => client.call('publishedPipelines', { ...paging, search, shared }),
      [client, search, shared]
    )
  );
  if (opened) {
    return <Versions pipeline={opened} onBack={() => setOpened(null)} />;
  }
  return (
    <div className="jp-slipway-Browser">
      <div className="jp-slipway-Browser-bar">
        <Search label={trans.__('Search pipelines by name')} value={typed} onChange={setTyped} />
        {isMultiUser && (
          <Checkbox
            label={trans.__('Shared with all namespaces')}
            checked={shared}
            onChange={setShared}
          />
        )}
      </div>
      <PagedTable
        paged={paged}
        label={trans.__('Published pipelines')}
        headings={[
          trans.__('Pipeline'),
          trans.__('Description'),
          trans.__('Published'),
          trans.__('Actions')
        ]}
        empty={search ? trans.__('No pipeline matches.') : trans.__('No pipeline is published.')}
        row={pipeline => (
          <tr key={pipeline.id}>
            <td className="jp-mod-name">
              <LinkButton title={trans.__('Show its versions')} onClick={() => setOpened(pipeline)}>
                {pipeline.name}
              </LinkButton>
            </td>
            <td className="jp-mod-name">{pipeline.description}</td>
            <td>
              <When time={pipeline.created} />
            </td>
            <td>
              <LinkButton
                onClick={() => app.commands.execute(CommandIDs.startPipeline, { id: pipeline.id })}
              >
                {trans.__('Run newest version…')}
              </LinkButton>
            </td>
          </tr>
        )}
      />
    </div>
  );
}

function Versions({ pipeline, onBack }: { pipeline: PublishedPipeline; onBack(): void }) {
  const workbench = useWorkbench();
  const { client, lab } = workbench;
  const { trans } = lab;
  const { id } = pipeline;
  const paged = usePaged(
    useCallback(paging => client.call('pipelineVersions', { ...paging, id }), [client, id])
  );
  return (
    <div className="jp-slipway-Browser">
      <div className="jp-slipway-Browser-bar">
        <LinkButton autoFocus onClick={onBack}>
          {trans.__('All pipelines')}
        </LinkButton>
        <span aria-hidden>›</span>
        <strong>{pipeline.name}</strong>
      </div>
      <PagedTable
        paged={paged}
        label={trans.__('Versions')}
        headings={[
          trans.__('Version'),
          trans.__('Description'),
          trans.__('Parameters'),
          trans.__('Published'),
          trans.__('Actions')
        ]}
        empty={trans.__('It has no versions.')}
        row={version => (
          <tr key={version.id}>
            <td className="jp-mod-name">{version.name}</td>
            <td className="jp-mod-name">{version.description}</td>
            <td className="jp-mod-name">{listed(version.parameters.map(({ name }) => name))}</td>
            <td>
              <When time={version.created} />
            </td>
            <td>
              <LinkButton
                onClick={() => workbench.reporting(() => startVersion(workbench, version))}
              >
                {trans.__('Run…')}
              </LinkButton>
            </td>
          </tr>
        )}
      />
    </div>
  );
}
