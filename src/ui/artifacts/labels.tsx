import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import type { Item, ItemKind } from '../../contract/artifacts';
import { formatBytes } from '../../core/format';
import { isDeployable } from '../../core/lineage/items';
import { Mark } from '../common/mark';
import { homeLabel, stateLabel } from '../runs/labels';

export function kindLabel(trans: TranslationBundle, kind: ItemKind): string {
  return {
    dataset: trans.__('Dataset'),
    model: trans.__('Model'),
    metrics: trans.__('Metrics'),
    file: trans.__('File'),
    notebook: trans.__('Notebook'),
    value: trans.__('Value'),
    execution: trans.__('Step'),
    endpoint: trans.__('Served model')
  }[kind];
}

/** What it is, in a few words. */
export function whatLabel(trans: TranslationBundle, item: Item): string {
  const { kind, state, size, metrics, reusedFrom } = item;
  const [first] = kind === 'metrics' ? Object.entries(metrics) : [];
  return [
    first ? `${first[0]} ${+first[1].toPrecision(4)}` : kindLabel(trans, kind),
    state && kind !== 'execution'
      ? trans.__('Unfinished')
      : state
        ? stateLabel(trans, state)
        : reusedFrom && trans.__('Reused'),
    size !== null && formatBytes(size)
  ]
    .filter(Boolean)
    .join(' · ');
}

/** Where its step ran. Empty for a file that no run made. */
export function whereLabel(trans: TranslationBundle, { run, burst }: Item): string {
  if (burst || run?.isForeign) {
    return burst ? trans.__('Burst: %1', burst) : trans.__('Kubeflow Pipelines');
  }
  return run?.place ? homeLabel(trans, { place: run.place }) : '';
}

const STROKES: Record<Exclude<ItemKind, 'execution'>, string> = {
  dataset: 'M2 3h12v10H2zM2 6.5h12M2 9.8h12M6.5 3v10',
  model: 'M8 1.5l5.7 3.2v6.6L8 14.5l-5.7-3.2V4.7zM2.3 4.7L8 8l5.7-3.3M8 8v6.5',
  metrics: 'M2 2v12h12M5.5 11V8M8.7 11V4M12 11V6.5',
  file: 'M3.5 1.5h5.5l3.5 3.5v9.5h-9zM9 1.5V5h3.5',
  notebook: 'M3 1.5h10v13H3zM6 1.5v6l1.7-1.3l1.8 1.3v-6',
  value: 'M5.5 2.5h-2v11h2M10.5 2.5h2v11h-2M6.5 6l3 4M9.5 6l-3 4',
  endpoint: 'M2 2.5h12v4.5H2zM2 9h12v4.5H2zM4.5 4.8h1M4.5 11.3h1'
};

export function ItemMark({ item: { kind, state, problem } }: { item: Item }) {
  if (problem || state || kind === 'execution') {
    return <Mark kind={problem || kind !== 'execution' ? 'warning' : (state ?? 'waiting')} />;
  }
  return (
    <svg className="jp-slipway-Mark" data-kind={kind} viewBox="0 0 16 16" aria-hidden>
      <path d={STROKES[kind]} />
    </svg>
  );
}

/** Context menus and commands find their item by these. */
export function dataOf(item: Item) {
  const { id, kind, isPinned, uri, run } = item;
  return {
    'data-artifact': id,
    'data-kind': kind,
    'data-pinned': isPinned,
    'data-uri': Boolean(uri),
    'data-made': Boolean(run),
    'data-deployable': isDeployable(item)
  };
}
