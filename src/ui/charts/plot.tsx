import React, { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../contract/errors';
import { Notice } from '../common/controls';
import type { Canvas, IStroke } from './canvas';

const MOVES: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageDown: -20,
  PageUp: 20,
  Home: -Number.MAX_SAFE_INTEGER,
  End: Number.MAX_SAFE_INTEGER
};

interface IPlotProps {
  label: string;
  strokes: IStroke[];
  isLog: boolean;
  /** It must stay the same function. */
  onHover(x: number | null): void;
}

export function Plot({ label, strokes, isLog, onHover }: IPlotProps) {
  const host = useRef<HTMLDivElement>(null);
  const [canvas, setCanvas] = useState<Canvas | null>(null);
  const [problem, setProblem] = useState('');
  useEffect(() => {
    const node = host.current!;
    const made = import('./canvas').then(({ Canvas }) => new Canvas(node, onHover));
    made.then(setCanvas, (error: unknown) => setProblem(messageOf(error)));
    return () => void made.then(one => one.dispose(), messageOf);
  }, [onHover]);
  useEffect(() => canvas?.draw(strokes, isLog), [canvas, strokes, isLog]);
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
