import * as z from 'zod';
import { Managed, managedList, Named } from './managed';
import { Nothing, operation } from './operation';
import { RunId } from './records';

const Field = z.string().trim().default('');

export const BoardRequest = z.object({
  name: z.string().trim(),
  source: z.enum(['volume', 's3']).default('volume'),
  claim: Field,
  /** Inside the volume. */
  path: Field,
  /** `s3://bucket/prefix`. */
  uri: Field,
  /** With `store`, the server is the store's too. `none` is for a pod that has a role. */
  keys: z.enum(['store', 'secret', 'none']).default('store'),
  secret: Field,
  /** Empty for Amazon S3. */
  endpoint: Field,
  region: Field
});
export type BoardRequest = z.infer<typeof BoardRequest>;

export const Board = Managed.extend({
  logs: z.string(),
  /** The run whose event files it shows. */
  run: z.string().nullable()
});
export type Board = z.infer<typeof Board>;

/** A run's event files, or a folder under the server's root. */
export const LocalSource = z.object({ run: RunId.optional(), folder: z.string().optional() });
export type LocalSource = z.infer<typeof LocalSource>;

/** A TensorBoard that the gateway runs on this machine. */
export const LocalBoard = LocalSource.extend({ name: z.string(), created: z.int() });
export type LocalBoard = z.infer<typeof LocalBoard>;

/** Without a port, `path` lies under Slipway's routes. With one, it is on the loopback address. */
export const BoardAddress = z.object({ path: z.string(), port: z.int().nullable() });
export type BoardAddress = z.infer<typeof BoardAddress>;

/** TensorBoard's own pages lie below these. jupyterlab_slipway/proxy.py knows them too. */
export const boardPages = {
  cluster: (name: string) => `tensorboards/${name}/pages/`,
  local: (name: string) => `local-tensorboards/${name}/pages/`
};

export const tensorboardOperations = {
  tensorboards: operation('GET', 'tensorboards', Nothing, managedList(Board)),
  createTensorboard: operation('POST', 'tensorboards', BoardRequest, Nothing),
  /** It answers once TensorBoard does. */
  viewTensorboard: operation('POST', 'tensorboards/:name/view', Named, BoardAddress),
  deleteTensorboard: operation('DELETE', 'tensorboards/:name', Named, Nothing),
  /** Finds or makes one on the run's cluster. Without a name, it is for this machine to show. */
  runTensorboard: operation(
    'POST',
    'runs/:id/tensorboard',
    z.object({ id: RunId }),
    z.object({ name: z.string().nullable(), whyLocal: z.string().nullable() })
  ),
  localTensorboards: operation(
    'GET',
    'local-tensorboards',
    Nothing,
    z.object({ boards: z.array(LocalBoard) })
  ),
  /** A source has one TensorBoard, which ends with the gateway. */
  startLocalTensorboard: operation('POST', 'local-tensorboards', LocalSource, LocalBoard),
  stopLocalTensorboard: operation('DELETE', 'local-tensorboards/:name', Named, Nothing)
};
