import React from 'react';
import type { Outline, OutlineStep, Warning } from '../../contract/outline';
import { burstOf } from '../burst/names';
import { useTrans, useWorkbench } from '../common/view';
import { useLatestRun } from '../runs/latest';
import { Graph } from './graph';
import { edgeLabel, inputsLabel } from './labels';

interface IOutlineGraphProps {
  outline: Outline;
  /** The document's, under the server's root. */
  path: string;
  selected: string | null;
  onSelect(name: string): void;
  onOpen?(name: string): void;
}

/** A document's steps, with their states in its latest run. */
export function OutlineGraph({ outline, path, ...props }: IOutlineGraphProps) {
  const trans = useTrans();
  const run = useLatestRun(useWorkbench().latestRuns, path);
  const states = new Map(run?.steps.map(step => [step.name, step]));
  const steps = outline.steps.map(step => {
    const warnings = warningsOf(step, outline.warnings);
    const edges = step.edges.map(edge =>
      trans.__('From %1: %2', edge.from, edgeLabel(trans, edge))
    );
    const isBlocked = warnings.some(({ blocks }) => blocks);
    return {
      name: step.name,
      after: step.after,
      caption: inputsLabel(trans, step),
      tooltip: [...edges, ...warnings.map(({ message }) => message)].join('\n') || undefined,
      state: states.get(step.name)?.state,
      burst: burstOf(step, states.get(step.name)),
      trouble: isBlocked ? ('error' as const) : warnings.length ? ('warning' as const) : undefined
    };
  });
  return <Graph steps={steps} {...props} />;
}

/** A node of an Elyra pipeline has no cell, and its warnings quote its name instead. */
function warningsOf({ name, cells, head }: OutlineStep, warnings: Warning[]): Warning[] {
  return warnings.filter(({ cell, message }) =>
    cell === undefined
      ? head === null && message.includes(`"${name}"`)
      : cell === head || cells.includes(cell)
  );
}
