import React from 'react';
import type { Artifact, RunDetail } from '../../contract/runs';
import { formatBytes } from '../../core/format';
import { isActive } from '../../core/runs/state';
import { Empty, LinkButton } from '../common/controls';
import { HeadedTable } from '../common/headed-table';
import { useTrans, useWorkbench } from '../common/view';
import { bringFiles } from '../runs/actions';
import { CommandIDs } from '../shell/ids';

const MOST_SHOWN = 1000;

interface IArtifactsProps {
  run: RunDetail;
  /** Those of the run's that are to be listed. */
  artifacts: Artifact[];
}

export function Files({ run, artifacts }: IArtifactsProps) {
  const trans = useTrans();
  if (artifacts.length > 0) {
    return <ArtifactTable run={run} artifacts={artifacts} />;
  }
  const [waiting, none] =
    run.steps.length > 1
      ? [
          trans.__('The files that a step writes are listed when it ends.'),
          trans.__('No files were stored.')
        ]
      : [
          trans.__('The files that the run writes are listed when it ends.'),
          trans.__('The run stored no files.')
        ];
  return <Empty>{isActive(run.state) ? waiting : none}</Empty>;
}

/** Either files, or variables that were kept as outputs. */
export function ArtifactTable({ run, artifacts }: IArtifactsProps) {
  const workbench = useWorkbench();
  const trans = useTrans();
  const hasSteps = run.steps.length > 1;
  const areFiles = artifacts[0].type === null;
  // Where several steps wrote a file, the one that is brought is the last.
  const final = new Map(run.artifacts.filter(({ type }) => type === null).map(a => [a.name, a.id]));
  const bring = (name: string) => workbench.reporting(() => bringFiles(workbench, run.id, [name]));
  const unlisted = artifacts.length - MOST_SHOWN;
  return (
    <HeadedTable
      heads={[
        trans.__('Name'),
        !areFiles && trans.__('Type'),
        hasSteps && trans.__('Step'),
        trans.__('Size'),
        trans.__('Actions')
      ]}
    >
      {artifacts.slice(0, MOST_SHOWN).map(({ id, name, type, step, size }) => (
        <tr key={id}>
          <td className={areFiles ? 'jp-mod-wide' : undefined}>
            <LinkButton
              title={trans.__('Preview and lineage')}
              onClick={() => workbench.lab.app.commands.execute(CommandIDs.openArtifact, { id })}
            >
              {name}
            </LinkButton>
          </td>
          {!areFiles && (
            <td className="jp-mod-wide" title={type!}>
              {type!.split('.').at(-1)}
            </td>
          )}
          {hasSteps && <td>{step}</td>}
          <td>{formatBytes(size)}</td>
          <td>
            {final.get(name) === id && (
              <>
                <LinkButton onClick={() => bring(name)}>{trans.__('Bring here')}</LinkButton>
                {' · '}
              </>
            )}
            <a
              className="jp-slipway-Link"
              href={workbench.client.fileUrl(run.id, name, step)}
              title={areFiles ? undefined : trans.__('As a pickle')}
              download
            >
              {trans.__('Download')}
            </a>
          </td>
        </tr>
      ))}
      {unlisted > 0 && (
        <tr>
          <td colSpan={5}>
            {areFiles
              ? trans.__('And %1 more, which "Bring files here" brings too.', unlisted)
              : trans.__('And %1 more.', unlisted)}
          </td>
        </tr>
      )}
    </HeadedTable>
  );
}
