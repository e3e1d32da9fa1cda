import React, { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../contract/errors';
import { Notice } from '../common/controls';
import type { Surface } from './surface';

const MOVES: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageDown: -20,
  PageUp: 20,
  Home: -Number.MAX_SAFE_INTEGER,
  End: Number.MAX_SAFE_INTEGER
};

type OnHover = (x: number | null) => void;

interface IPlotProps<Drawing> {
  label: string;
  drawing: Drawing;
  /** Imports the kind of surface. This and `onHover` must stay the same functions. */
  load(): Promise<new (host: HTMLElement, onHover: OnHover) => Surface<Drawing>>;
  onHover: OnHover;
}

export function Plot<Drawing>({ label, drawing, load, onHover }: IPlotProps<Drawing>) {
  const host = useRef<HTMLDivElement>(null);
  const [canvas, setCanvas] = useState<Surface<Drawing> | null>(null);
  const [problem, setProblem] = useState('');
  useEffect(() => {
    const node = host.current!;
    const made = load().then(Kind => new Kind(node, onHover));
    made.then(setCanvas, (error: unknown) => setProblem(messageOf(error)));
    return () => void made.then(one => one.dispose(), messageOf);
  }, [load, onHover]);
  useEffect(() => canvas?.draw(drawing), [canvas, drawing]);
  return problem ? (
    <Notice kind="error">{problem}</Notice>
  ) : (
    <div
      ref={host}
      className="jp-slipway-Plot"
      role="img"
      aria-label={label}
      tabIndex={0}
      onBlur={() => canvas?.move(null)}
      onKeyDown={event => {
        if (event.key in MOVES) {
          event.preventDefault();
          canvas?.move(MOVES[event.key]);
        }
      }}
    />
  );
}
