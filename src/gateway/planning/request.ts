import type { ClusterChoice } from '../../contract/connection';
import type { Compute, Split } from '../../contract/notebook';
import type { TrainRequest } from '../../contract/train-request';
import type { Team } from '../profiles/team';
import type { ClusterTarget } from '../targets/cluster/cluster';
import type { Analysers } from './analysers';
import type { IStudy } from './study';

export interface IOutlineRequest {
  /** The notebook's absolute path. */
  file: string;
  /** Nothing outside this folder is bundled. */
  root: string;
  /** The live document; without it the file is read. */
  notebook?: unknown;
  split: Split;
  /** In place of the reader that the file's format has. */
  study?(request: IOutlineRequest, analysers: Analysers): Promise<IStudy>;
  /** Laid over the notebook's own, and under each step's. */
  compute?: Partial<Compute>;
  /** For a Python script. */
  arguments?: string[];
  train?: TrainRequest;
  /** Burst targets by the names of steps, laid over their own. */
  bursts?: Record<string, string>;
}

export interface IDraftRequest extends IOutlineRequest {
  parameters: Record<string, string>;
  /** Whether the steps will run away from this machine's files. */
  remote: boolean;
  include?: string[];
  /** Paths on the server's volumes to send as a copy, rather than mount. */
  copy?: string[];
  /** Variables and token files that may go to the user's own cluster, for this run. */
  send?: string[];
  /** And those that may go to its burst targets. */
  sendToBursts?: string[];
  /** The cluster that steps run on unless they burst. Absent on the local target. */
  home?: () => Promise<ClusterTarget>;
  /** Whose shared profiles count. Absent on the local target. */
  team?: Team;
  /** The burst target of each step that names none of its own. */
  burst?: string;
  /** Where burst targets' Secrets are, for a local run. An empty field means kubectl's choice. */
  secretsIn?: ClusterChoice | null;
}
