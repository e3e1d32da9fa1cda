import { useSyncExternalStore } from 'react';

/** State that views follow. Each update makes a new object, as React expects. */
export class Model<State> {
  private readonly listeners = new Set<() => void>();

  constructor(public state: State) {}

  update(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
    this.listeners.forEach(listener => listener());
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };
}

export function useModel<State>(model: Model<State>): State {
  return useSyncExternalStore(model.subscribe, () => model.state);
}

/** Like `useModel`, but draws again only when `pick` gives another value. */
export function usePart<State, Part>(model: Model<State>, pick: (state: State) => Part): Part {
  return useSyncExternalStore(model.subscribe, () => pick(model.state));
}
