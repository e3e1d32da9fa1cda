import React, { memo, useId, useLayoutEffect, useMemo, useRef } from 'react';
import type { Direction, Lineage, LineageNode } from '../../contract/artifacts';
import { type ILaidOut, layOut, NODE } from '../../core/lineage/layout';
import { dataOf, ItemMark, whatLabel, whereLabel } from '../artifacts/labels';
import { Button } from '../common/controls';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { Viewport } from './viewport';

/** A graph that fits only below this scale opens around its root instead. */
const READABLE_SCALE = 0.7;

interface IGraphProps extends Pick<Lineage, 'nodes' | 'edges'> {
  chosen: string;
  onChoose(id: string): void;
  onExpand(id: string, direction: Direction): void;
}

/** The first node is the root. */
export function LineageGraph({ nodes, edges, chosen, onChoose, onExpand }: IGraphProps) {
  const { trans } = useWorkbench().lab;
  const [frame, surface] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const view = useRef<{ viewport: Viewport; laid: ILaidOut | null }>();
  const laid = useMemo(
    () => layOut(nodes, edges, ({ isReuse, label }) => (isReuse ? trans.__('reused') : label)),
    [nodes, edges, trans]
  );
  useLayoutEffect(() => {
    const ending = new AbortController();
    view.current = {
      viewport: new Viewport(frame.current!, surface.current!, ending.signal),
      laid: null
    };
    return () => ending.abort();
  }, [frame, surface]);
  useLayoutEffect(() => {
    const { viewport, laid: before } = view.current!;
    const [from, to] = [before?.places.get(chosen), laid.places.get(chosen)];
    if (!from || !to) {
      viewport.fit(READABLE_SCALE, to);
    } else {
      viewport.follow(from, to);
    }
    view.current!.laid = laid;
  }, [laid, chosen]);
  const zoom = (steps: number) => () => view.current!.viewport.zoom(steps);
  // So that the keyboard goes through them as the eye does.
  const inOrder = useMemo(() => {
    const at = ({ id }: LineageNode) => laid.places.get(id)!;
    return [...nodes].sort((a, b) => at(a).y - at(b).y || at(a).x - at(b).x);
  }, [nodes, laid]);

  return (
    <div
      ref={frame}
      className="jp-slipway-Lineage-frame"
      role="group"
      tabIndex={0}
      aria-label={trans.__('Lineage graph. Arrow keys pan, plus and minus zoom.')}
    >
      <div className="jp-slipway-Lineage-tools">
        <Button
          aria-label={trans.__('Zoom in')}
          title={trans.__('Zoom in (+, or Ctrl and the wheel)')}
          onClick={zoom(1)}
        >
          +
        </Button>
        <Button
          aria-label={trans.__('Zoom out')}
          title={trans.__('Zoom out (-)')}
          onClick={zoom(-1)}
        >
          −
        </Button>
        <Button title={trans.__('Show all of it (0)')} onClick={() => view.current!.viewport.fit()}>
          {trans.__('Fit')}
        </Button>
      </div>
      <div
        ref={surface}
        className="jp-slipway-Lineage-surface"
        style={{ width: laid.width, height: laid.height }}
      >
        <Edges laid={laid} chosen={chosen} />
        {inOrder.map(node => (
          <Node
            key={node.id}
            {...{ node, onChoose, onExpand }}
            {...laid.places.get(node.id)!}
            isChosen={node.id === chosen}
            isRoot={node === nodes[0]}
          />
        ))}
      </div>
    </div>
  );
}

function Edges({ laid: { edges, width, height }, chosen }: { laid: ILaidOut; chosen: string }) {
  const arrow = useId();
  return (
    <svg className="jp-slipway-Lineage-edges" width={width} height={height} aria-hidden>
      <marker
        id={arrow}
        viewBox="0 0 8 8"
        refX="7"
        refY="4"
        markerWidth="8"
        markerHeight="8"
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M0 0L8 4L0 8z" />
      </marker>
      {edges.map(({ from, to, path, isReuse }) => (
        <path
          key={`${from} ${to}`}
          d={path}
          markerEnd={`url(#${arrow})`}
          data-reuse={isReuse}
          data-near={from === chosen || to === chosen}
        />
      ))}
      {edges.map(
        ({ from, to, text, label, at }) =>
          text && (
            <text key={`${from} ${to}`} {...at}>
              <title>{label}</title>
              {text}
            </text>
          )
      )}
    </svg>
  );
}

interface INodeProps extends Pick<IGraphProps, 'onChoose' | 'onExpand'> {
  node: LineageNode;
  x: number;
  y: number;
  isChosen: boolean;
  isRoot: boolean;
}

const Node = memo(function Node({ node, x, y, isChosen, isRoot, onChoose, onExpand }: INodeProps) {
  const { app, trans } = useWorkbench().lab;
  const { id, name, kind, run, more } = node;
  const facts =
    kind === 'execution'
      ? run?.isForeign
        ? [run.name]
        : [whereLabel(trans, node), run?.id.slice(-8)]
      : [whatLabel(trans, node)];
  const sides = {
    upstream: trans.__('Show more upstream of %1', name),
    downstream: trans.__('Show more downstream of %1', name)
  };
  return (
    <div
      className="jp-slipway-LineageNode"
      style={{ left: x - NODE.width / 2, top: y - NODE.height / 2, ...NODE }}
      data-root={isRoot}
      {...dataOf(node)}
    >
      <button
        type="button"
        className="jp-slipway-RunRow-open"
        aria-pressed={isChosen}
        title={[name, run?.id, node.problem].filter(Boolean).join('\n')}
        onClick={() => onChoose(id)}
        onDoubleClick={() => app.commands.execute(CommandIDs.openArtifact, { id, tab: 'preview' })}
      >
        <ItemMark item={node} />
        <span className="jp-slipway-RunRow-name">{name}</span>
        <span className="jp-slipway-RunRow-facts jp-slipway-Muted">
          {facts.filter(Boolean).join(' · ')}
        </span>
      </button>
      {more.map(side => (
        <button
          key={side}
          type="button"
          className="jp-slipway-LineageNode-more"
          data-side={side}
          title={sides[side]}
          aria-label={sides[side]}
          onClick={() => onExpand(id, side)}
        >
          +
        </button>
      ))}
    </div>
  );
});
