import type { Input, OperationName, Output } from '../../contract/operations';

/** The handlers of one feature's operations. */
export type HandlersOf<Operations> = {
  [N in keyof Operations & OperationName]: (input: Input<N>) => Promise<Output<N>>;
};
