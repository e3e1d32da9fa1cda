import React, { memo, useEffect, useId, useRef } from 'react';
import type { StepState } from '../../contract/runs';
import { Mark } from '../common/mark';
import { useTrans } from '../common/view';
import { burstLabel, stateLabel } from '../runs/labels';
import { drawLanes, type IStrokes, ROW_PIXELS } from './strokes';

const LANES_PIXELS = 84;

export interface IGraphStep {
  name: string;
  /** Names of earlier steps. */
  after: string[];
  /** The line below its name. */
  caption: string;
  tooltip?: string;
  state?: StepState;
  /** The burst target that it runs on. */
  burst?: string;
  trouble?: 'warning' | 'error';
}

interface IGraphProps {
  steps: IGraphStep[];
  selected: string | null;
  onSelect(name: string): void;
  /** A click or Enter, as against an arrow key. */
  onOpen?(name: string): void;
}

/** Steps as a list in the order of Run All, with their edges in lanes beside it. */
export function Graph({ steps, selected, onSelect, onOpen }: IGraphProps) {
  const trans = useTrans();
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const positions = new Map(steps.map(({ name }, position) => [name, position]));
  const current = steps.findIndex(({ name }) => name === selected);
  const after = steps.map((step, row) =>
    step.after.map(name => positions.get(name) ?? row).filter(from => from < row)
  );
  const { width, rows } = drawLanes(after, current, LANES_PIXELS);

  // Not scrollIntoView, which would also move the panel around the list.
  useEffect(() => {
    const box = list.current!;
    const top = current * ROW_PIXELS;
    if (current >= 0) {
      box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + ROW_PIXELS - box.clientHeight));
    }
  }, [current]);

  const open = (position: number) => {
    onSelect(steps[position].name);
    onOpen?.(steps[position].name);
  };
  const onKeyDown = (event: React.KeyboardEvent) => {
    const page = Math.floor(event.currentTarget.clientHeight / ROW_PIXELS);
    const next = {
      ArrowDown: current + 1,
      ArrowUp: current - 1,
      PageDown: current + page,
      PageUp: current - page,
      Home: 0,
      End: steps.length
    }[event.key];
    if (next !== undefined) {
      onSelect(steps[Math.max(0, Math.min(next, steps.length - 1))].name);
    } else if (event.key === 'Enter' || event.key === ' ') {
      open(Math.max(current, 0));
    } else {
      return;
    }
    event.preventDefault();
  };
  const onClick = ({ target, currentTarget }: React.MouseEvent) => {
    const row = (target as Element).closest('[role=option]');
    if (row) {
      open([...currentTarget.children].indexOf(row));
    }
  };

  return (
    <div
      ref={list}
      className="jp-slipway-Graph"
      role="listbox"
      aria-label={trans.__('Steps')}
      aria-activedescendant={current < 0 ? undefined : `${id}-${current}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      {steps.map(({ name, caption, tooltip, state, burst, trouble }, row) => (
        <Row
          key={name}
          id={`${id}-${row}`}
          isSelected={row === current}
          {...{ name, caption, tooltip, state, burst, trouble, width }}
          {...rows[row]}
        />
      ))}
    </div>
  );
}

type RowProps = Omit<IGraphStep, 'after'> &
  IStrokes & { id: string; isSelected: boolean; width: number };

/** Its props are all plain values, so an edit draws only the rows that it changed. */
const Row = memo(function Row(props: RowProps) {
  const { id, name, caption, tooltip, state, burst, trouble, isSelected } = props;
  const { width, x, plain, lit } = props;
  const trans = useTrans();
  const where = burst && burstLabel(trans, burst);
  return (
    <div
      id={id}
      className="jp-slipway-Graph-row"
      role="option"
      aria-selected={isSelected}
      data-step={name}
      data-state={state}
      title={[where ? `${name} ${where}` : name, tooltip ?? caption].join('\n')}
      style={{ height: ROW_PIXELS }}
    >
      <svg className="jp-slipway-Graph-lanes" width={width} height={ROW_PIXELS} aria-hidden>
        <path d={plain} />
        <path d={lit} className="jp-mod-lit" />
      </svg>
      <span className="jp-slipway-Graph-node" style={{ left: x }}>
        {state && <Mark kind={state} label={stateLabel(trans, state)} />}
      </span>
      <span className="jp-slipway-Graph-text">
        <span>{name}</span>
        <span className="jp-slipway-Muted">{caption}</span>
      </span>
      {where && <span className="jp-slipway-BurstTag">{where}</span>}
      {trouble && (
        <Mark
          kind={trouble}
          label={trouble === 'error' ? trans.__('Cannot run') : trans.__('Has a warning')}
        />
      )}
    </div>
  );
});
