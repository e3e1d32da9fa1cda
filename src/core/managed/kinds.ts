import type { ManagedKind } from '../../contract/managed';
import { SERVER } from '../servers/kind';
import { SERVED_MODEL } from '../serving/kind';
import { TENSORBOARD } from '../tensorboards/kind';
import { EXPERIMENT } from '../tuning/kind';
import { VOLUME } from '../volumes/kind';
import type { IManagedKind } from './kind';

export const MANAGED_KINDS: Record<ManagedKind, IManagedKind> = {
  experiment: EXPERIMENT,
  inferenceservice: SERVED_MODEL,
  tensorboard: TENSORBOARD,
  notebook: SERVER,
  volume: VOLUME
};
