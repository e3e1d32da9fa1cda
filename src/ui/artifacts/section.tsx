import React, { useCallback, useEffect, useMemo, useRef } from 'react';
import type { Item } from '../../contract/artifacts';
import { groupBy } from '../../core/group-by';
import { describeValues } from '../../core/plan/parameters';
import { Empty, IconButton, LinkButton, Notice, Section } from '../common/controls';
import { useModel, usePart } from '../common/model';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { usePlace } from '../resources/hooks';
import { timeLabel } from '../runs/labels';
import { pinIcon, pipelineIcon } from '../shell/icons';
import { CommandIDs } from '../shell/ids';
import { Filters, useFilter } from './filters';
import { dataOf, ItemMark, whatLabel, whereLabel } from './labels';
import { NO_FILTER } from './model';
import { pagedItems } from './pages';

/** Nothing announces what other people's pipelines make. */
const POLL_MS = 30_000;

export function ArtifactsSection() {
  const { artifacts: model, lab } = useWorkbench();
  const { open, shown } = useModel(model);
  const place = usePlace();
  const node = useRef<HTMLDivElement>(null);
  const reveal = useCallback(
    () => void (shown && node.current?.scrollIntoView({ block: 'start' })),
    [shown]
  );
  return (
    <div ref={node}>
      <Section
        id="artifacts"
        title={lab.trans.__('Artifacts')}
        open={open}
        onToggle={isOpen => model.update({ open: isOpen })}
      >
        {open && <Browser key={place} reveal={reveal} />}
      </Section>
    </div>
  );
}

function Browser({ reveal }: { reveal(): void }) {
  const { artifacts: model, runs, client, connection, lab } = useWorkbench();
  const { app, trans } = lab;
  const wanted = JSON.stringify(useFilter());
  const pages = useMemo(
    () => (wanted === 'null' ? null : pagedItems(client, JSON.parse(wanted))),
    [client, wanted]
  );
  const progress = usePart(runs, state =>
    [...(state.runs?.values() ?? [])]
      .map(({ id, steps }) => id + steps.map(step => step.state))
      .join()
  );
  const revision = usePart(model, state => state.revision);
  const { value, problem, refresh } = usePolled(
    pages?.read ?? null,
    POLL_MS,
    `${revision} ${progress}`
  );
  const said = usePart(connection, state => state.connection?.problem?.message);
  // Until it has rows it is too short to reach the top of the panel.
  const hasAnswer = useRef(false);
  const isFilled = (hasAnswer.current ||= value !== null);
  useEffect(reveal, [reveal, isFilled]);
  const items = value?.items ?? [];
  const groups = [...groupBy(items, ({ run }) => run?.id).values()];
  const isFiltered = wanted !== JSON.stringify(NO_FILTER);
  return (
    <>
      <Filters seen={groups.flatMap(([{ run }]) => run ?? [])} />
      <Trouble message={problem?.message} stale={value !== null} />
      {value?.problems.map(
        ({ message }) =>
          message !== said && (
            <Notice key={message} kind="warning">
              {message}
            </Notice>
          )
      )}
      {!pages && <Empty>{trans.__('Open a notebook to see its artifacts.')}</Empty>}
      {value && !value.more && items.length === 0 && (
        <Empty>
          {isFiltered
            ? trans.__('Nothing matches.')
            : trans.__(
                'No artifacts yet. The files, models and metrics that runs make are listed here.'
              )}
        </Empty>
      )}
      {items.length > 0 && (
        <ul className="jp-slipway-Runs" aria-label={trans.__('Artifacts')}>
          {groups.map(group => (
            <Group key={group[0].run?.id ?? ''} items={group} />
          ))}
        </ul>
      )}
      {pages && !problem && (!value || value.more) && (
        <Empty>{isFiltered ? trans.__('Searching…') : trans.__('Loading…')}</Empty>
      )}
      <div className="jp-slipway-Artifacts-links">
        <LinkButton onClick={() => app.commands.execute(CommandIDs.cleanStore)}>
          {trans.__('Space and cleaning…')}
        </LinkButton>
        {value?.hasOlder && !value.more && (
          <LinkButton
            onClick={() => {
              pages!.lengthen();
              refresh();
            }}
          >
            {trans.__('Show older')}
          </LinkButton>
        )}
      </div>
    </>
  );
}

/** One run's. */
function Group({ items }: { items: Item[] }) {
  const { trans } = useWorkbench().lab;
  const [{ run }] = items;
  return (
    <li className="jp-slipway-ItemGroup">
      {run && (
        <h4 title={run.id}>
          <span>{run.name}</span>
          <time>{timeLabel(run.created, Date.now())}</time>
          <span>
            {[whereLabel(trans, { ...items[0], burst: null }), describeValues(run.parameters)]
              .filter(Boolean)
              .join(' · ')}
          </span>
        </h4>
      )}
      <ul>
        {items.map(item => (
          <ItemRow key={item.id} item={item} />
        ))}
      </ul>
    </li>
  );
}

function ItemRow({ item }: { item: Item }) {
  const { app, trans } = useWorkbench().lab;
  const { id, name, kind, step, burst, problem, isPinned } = item;
  const execute = (command: string) => () => app.commands.execute(command, { id });
  const facts = [
    whatLabel(trans, item),
    kind !== 'execution' && step,
    burst && trans.__('on %1', burst)
  ];
  return (
    <li className="jp-slipway-ItemRow" {...dataOf(item)}>
      <button
        type="button"
        className="jp-slipway-RunRow-open"
        title={problem ?? name}
        onClick={execute(CommandIDs.openArtifact)}
      >
        <ItemMark item={item} />
        <span className="jp-slipway-RunRow-name">{name}</span>
        {isPinned ? <pinIcon.react tag="span" title={trans.__('Pinned')} /> : <span />}
        {problem ? (
          <span className="jp-slipway-ItemRow-problem jp-slipway-Problem">{problem}</span>
        ) : (
          <span className="jp-slipway-RunRow-facts jp-slipway-Muted">
            {facts.filter(Boolean).join(' · ')}
          </span>
        )}
      </button>
      <span className="jp-slipway-RunRow-actions">
        {!problem && (
          <IconButton
            icon={pipelineIcon}
            label={trans.__('Lineage')}
            onClick={execute(CommandIDs.showLineage)}
          />
        )}
        {(isPinned || (!problem && kind !== 'execution')) && (
          <IconButton
            icon={pinIcon}
            label={isPinned ? trans.__('Unpin') : trans.__('Pin')}
            onClick={execute(isPinned ? CommandIDs.unpinArtifact : CommandIDs.pinArtifact)}
          />
        )}
      </span>
    </li>
  );
}
