import type { JobKind } from '../../contract/jobs';
import type { WorkloadKind } from '../../contract/training';
import { batchJob, buildIndexedJob } from './indexed-job';
import { buildOperatorJob, mpiJob, pytorchJob, tfJob } from './training-operator';
import { buildTrainJob, trainJob } from './trainjob';
import type { IBuilt, IJobRequest, IWorkloadKind } from './workload';

export const KINDS: Record<JobKind, IWorkloadKind> = {
  pytorchjob: pytorchJob,
  tfjob: tfJob,
  trainjob: trainJob,
  job: batchJob,
  mpijob: mpiJob
};

export const BUILDERS: Record<WorkloadKind, (request: IJobRequest) => IBuilt> = {
  pytorchjob: buildOperatorJob,
  tfjob: buildOperatorJob,
  trainjob: buildTrainJob,
  job: buildIndexedJob
};
