import React, { useMemo, useState } from 'react';
import type { Item } from '../../contract/artifacts';
import { formatBytes } from '../../core/format';
import { Empty, LinkButton } from '../common/controls';
import { useWorkbench } from '../common/view';
import { Preview } from '../previews/preview';
import { CommandIDs } from '../shell/ids';
import { useAnswer } from '../common/answer';
import { Waiting } from '../common/waiting';

/** Only an artifact of Pipelines can be a folder. */
export function ContentTab({ item }: { item: Item }) {
  return item.run?.isForeign ? <Files item={item} /> : <FilePreview item={item} />;
}

function Files({ item }: { item: Item }) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const { id } = item;
  const { value, problem, refresh } = useAnswer(
    useMemo(() => () => client.call('artifactFiles', { id }), [client, id])
  );
  const [chosen, choose] = useState<string>();
  if (!value) {
    return <Waiting message={problem?.message} retry={refresh} />;
  }
  const { files, unlisted } = value;
  const file = chosen ?? files[0].name;
  if (!file) {
    return <FilePreview item={item} />;
  }
  return (
    <div className="jp-slipway-Split">
      <nav className="jp-slipway-FolderFiles" aria-label={trans.__('Files')}>
        {files.map(({ name, size }) => (
          <button
            key={name}
            type="button"
            className="jp-slipway-AllSteps"
            aria-pressed={name === file}
            onClick={() => choose(name)}
          >
            <span>{name}</span>
            <span className="jp-slipway-Muted">{formatBytes(size)}</span>
          </button>
        ))}
        {unlisted > 0 && (
          <Empty>{trans.__('And %1 more, which "Save" saves too.', unlisted)}</Empty>
        )}
      </nav>
      <section>
        <FilePreview item={item} file={file} />
      </section>
    </div>
  );
}

function FilePreview({ item: { id, name }, file }: { item: Item; file?: string }) {
  const { client, lab } = useWorkbench();
  const { app, trans } = lab;
  const { value, problem, refresh } = useAnswer(
    useMemo(() => () => client.call('preview', { id, file }), [client, id, file])
  );
  return (
    <div className="jp-slipway-Content">
      {value ? (
        <Preview preview={value} name={file ?? name} />
      ) : (
        <Waiting message={problem?.message} retry={refresh} />
      )}
      {(value ?? problem?.code === 'invalid') && (
        <footer className="jp-slipway-Links">
          <a className="jp-slipway-Link" href={client.artifactUrl(id, file)} download>
            {trans.__('Download')}
          </a>
          {file && (
            <LinkButton onClick={() => app.commands.execute(CommandIDs.loadArtifact, { id, file })}>
              {trans.__('Load this file into notebook')}
            </LinkButton>
          )}
        </footer>
      )}
    </div>
  );
}
