import React, { useMemo, useState } from 'react';
import type { Item, Origin } from '../../contract/artifacts';
import { typedForm } from '../../core/plan/parameters';
import { useAnswer } from '../common/answer';
import { whereLabel } from '../artifacts/labels';
import { Waiting } from '../common/waiting';
import { Button, LinkButton, Notice, Section } from '../common/controls';
import { Facts } from '../common/facts';
import { useTrans, useWorkbench } from '../common/view';
import { revealCell } from '../pipeline/go-to-cell';
import { CommandIDs } from '../shell/ids';
import { ChangesSince } from './changes';

const LONGEST_VALUE = 300;

/** All that is known of what made an item. */
export function OriginView({ item }: { item: Item }) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const { id, run, sha256 } = item;
  const read = useMemo(() => (run ? () => client.call('origin', { id }) : null), [client, id, run]);
  const { value, problem, refresh } = useAnswer(read);
  if (run && !value) {
    return <Waiting message={problem?.message} retry={refresh} />;
  }
  return value?.origin ? (
    <Made item={item} origin={value.origin} />
  ) : (
    <div className="jp-slipway-Origin">
      <p className="jp-slipway-Muted">
        {sha256
          ? trans.__('No known run made it: it came along with the notebook.')
          : trans.__('No known run made it, and its content was not recorded.')}
      </p>
      <Facts rows={[[trans.__('SHA-256'), sha256 && <Hash text={sha256} />]]} />
    </div>
  );
}

export function RunLink({ item: { run, step } }: { item: Item }) {
  const { app, trans } = useWorkbench().lab;
  const open = () =>
    app.commands.execute(run!.isForeign ? CommandIDs.openPipelineRun : CommandIDs.openRun, {
      id: run!.id,
      step
    });
  return (
    <LinkButton title={trans.__('Open the run')} onClick={open}>
      {run!.isForeign ? run!.name : run!.id}
    </LinkButton>
  );
}

function Made({ item, origin }: { item: Item; origin: Origin }) {
  const { app, trans } = useWorkbench().lab;
  const { execution, path, parameters, image, python, packages, git, inputs, unlistedInputs } =
    origin;
  const [isComparing, setComparing] = useState(false);
  const execute = (command: string) => () => app.commands.execute(command, { id: item.id });
  const isNotebook = path !== null && /\.ipynb$/i.test(path);
  const isElsewhere = execution.run!.id !== item.run!.id;
  const commit = git && [git.commit, git.branch && `(${git.branch})`].filter(Boolean).join(' ');
  return (
    <div className="jp-slipway-Origin">
      {isElsewhere && (
        <Notice kind="info">
          {trans.__('Its step was reused. This is the run that did the work.')}
        </Notice>
      )}
      {execution.reusedFrom && (
        <Notice kind="warning">
          {trans.__(
            'The work was done by %1, which was deleted. This is the run that reused it.',
            execution.reusedFrom
          )}
        </Notice>
      )}
      <div className="jp-slipway-Actions">
        {isNotebook && (
          <Button onClick={execute(CommandIDs.goToArtifactCell)}>{trans.__('Go to cell')}</Button>
        )}
        {isNotebook && (
          <Button aria-expanded={isComparing} onClick={() => setComparing(!isComparing)}>
            {trans.__('Diff with the notebook now')}
          </Button>
        )}
        <Button onClick={execute(CommandIDs.reproduceArtifact)}>{trans.__('Reproduce')}</Button>
      </div>
      {isComparing && <ChangesSince run={execution.run!.id} path={path!} />}
      <Facts
        rows={[
          [trans.__('Run'), <RunLink key="run" item={execution} />],
          [trans.__('Step'), execution.step],
          [trans.__('Ran on'), whereLabel(trans, execution)],
          [trans.__('Notebook'), path ?? execution.run!.source],
          [trans.__('Image'), image],
          [trans.__('Python'), python],
          [
            trans.__('Git commit'),
            commit && (git.isChanged ? trans.__('%1, with uncommitted changes', commit) : commit)
          ],
          [trans.__('SHA-256'), item.sha256 && <Hash text={item.sha256} />]
        ]}
      />
      <Pairs
        open
        title={trans.__('Parameters')}
        rows={Object.entries(parameters).map(([name, json]) => [
          name,
          typedForm(json).slice(0, LONGEST_VALUE) || '""'
        ])}
      />
      <Pairs
        open
        title={trans.__('Inputs')}
        unlisted={unlistedInputs}
        rows={inputs.map(({ name, from, hash }) => [
          name,
          <>
            {from && <div className="jp-slipway-Muted">{trans.__('from %1', from)}</div>}
            {hash ? (
              <Hash text={hash} />
            ) : (
              <span className="jp-slipway-Muted">{trans.__('No hash')}</span>
            )}
          </>
        ])}
      />
      {origin.cells.length > 0 && <Cells origin={origin} notebook={isNotebook ? path : null} />}
      {packages ? (
        <Pairs title={trans.__('Packages')} rows={Object.entries(packages)} />
      ) : (
        <p className="jp-slipway-Muted">
          {trans.__('The versions of its packages were not recorded.')}
        </p>
      )}
    </div>
  );
}

function Cells({
  origin: { cells, cell: maker },
  notebook
}: {
  origin: Origin;
  notebook: string | null;
}) {
  const workbench = useWorkbench();
  const { lab } = workbench;
  const { trans } = lab;
  return (
    <Section title={trans.__('Cells')} summary={String(cells.length)} open>
      {cells.map(cell => {
        const { index, source, step } = cell;
        const label = trans.__('Cell %1', index + 1);
        const go = () =>
          workbench.reporting(() => revealCell(lab, notebook!, { ...cell, line: null }));
        return (
          <figure key={index} className="jp-slipway-Code" data-maker={index === maker}>
            <figcaption>
              {notebook ? <LinkButton onClick={go}>{label}</LinkButton> : label}
              <span className="jp-slipway-Muted">
                {[
                  index === maker && trans.__('Made it'),
                  step === null && trans.__('Runs in every step')
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </span>
            </figcaption>
            <pre tabIndex={0}>{source}</pre>
          </figure>
        );
      })}
    </Section>
  );
}

interface IPairsProps {
  title: string;
  rows: [string, React.ReactNode][];
  open?: boolean;
  unlisted?: number;
}

function Pairs({ title, rows, open, unlisted = 0 }: IPairsProps) {
  const trans = useTrans();
  return rows.length ? (
    <Section title={title} summary={String(rows.length + unlisted)} open={open}>
      <Facts rows={rows} />
      {unlisted > 0 && (
        <span className="jp-slipway-Muted">{trans.__('And %1 more.', unlisted)}</span>
      )}
    </Section>
  ) : null;
}

function Hash({ text }: { text: string }) {
  return <code className="jp-slipway-Hash">{text}</code>;
}
