import { useEffect, useRef } from 'react';
import { useModel, usePart } from '../common/model';
import { type IPolled, usePolled } from '../common/polled';
import { useVisible, useWorkbench } from '../common/view';
import type { IPipelinesState } from './model';

const RECHECK_MS = 10_000;

/** The connection. It is polled only while it has a fault, which may pass by itself. */
export function usePipelines(): IPipelinesState {
  const { pipelines } = useWorkbench();
  const state = useModel(pipelines);
  const isWanted = useVisible() && state.place !== null;
  const hasFault = Boolean(state.problem ?? state.link?.problem);
  useEffect(() => {
    if (isWanted && pipelines.state.isOutdated) {
      void pipelines.check();
    }
  }, [pipelines, isWanted, state.isOutdated, state.place]);
  useEffect(() => {
    if (isWanted && hasFault) {
      const recheck = () => document.hidden || pipelines.checkUnlessWithin(RECHECK_MS / 2);
      const timer = setInterval(recheck, RECHECK_MS);
      return () => clearInterval(timer);
    }
  }, [pipelines, isWanted, hasFault]);
  return state;
}

/**
 * `usePolled` for what is in Pipelines. It asks again after a change made here, and after a failure
 * has the connection checked, so that an expired token is shown as that.
 */
export function useRead<Value extends object>(
  read: (() => Promise<Value>) | null,
  pauseMs: number | null
): IPolled<Value> {
  const { pipelines } = useWorkbench();
  const polled = usePolled(read, pauseMs);
  const { refresh } = polled;
  const revision = usePart(pipelines, state => state.revision);
  const seen = useRef(revision);
  useEffect(() => {
    if (seen.current !== revision) {
      seen.current = revision;
      refresh();
    }
  }, [revision, refresh]);
  const failure = polled.problem?.message;
  useEffect(() => {
    if (failure ?? pipelines.state.link?.problem) {
      pipelines.checkUnlessWithin(0);
    }
  }, [pipelines, failure]);
  return polled;
}
