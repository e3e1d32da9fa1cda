import type { UsageRecord } from '../../contract/records';
import type { ReplicaUsage } from '../../contract/run-usage';
import type { StepState } from '../../contract/runs';
import type { Missing } from '../../contract/usage';
import { asPlaced } from '../burst/steps';
import { parseQuantity } from '../kubernetes/quantity';
import { resourcesOf } from '../kubernetes/step-pod';
import type { IAttemptRecords } from '../runs/attempt';
import { membersOf } from '../training/members';
import { flagsOfRecord } from './record-flags';
import { isFresh, latestReadings, meanOf, mostOf, sumOf } from './spans';

/** A runner's newest record, and whose it is. */
export interface ISampled {
  attempt: number;
  member: number;
  record: UsageRecord;
}

type Allowance = Pick<ReplicaUsage, 'name' | 'requests' | 'limits'>;

const GPU_FAULTS: Record<string, Missing> = {
  absent: {
    why: 'absent',
    message: 'There is no nvidia-smi where the step runs; only NVIDIA GPUs can be sampled.'
  },
  silent: { why: 'unreachable', message: 'nvidia-smi did not answer in time.' },
  ambiguous: {
    why: 'unsupported',
    message: "It cannot be told which of the machine's GPUs are the step's."
  },
  failed: {
    why: 'unreachable',
    message: "nvidia-smi listed no GPU; check the machine's driver."
  }
};

export function hasPods(attempt: IAttemptRecords): boolean {
  return attempt.run.place.kind === 'cluster' || Boolean(attempt.launch?.burst);
}

/** A training is pending until its last pod starts, and the others hold their GPUs meanwhile. */
export function mayHavePods(state: StepState): boolean {
  return state === 'running' || state === 'pending';
}

/** What each of an attempt's replicas asked for. This machine reserves no CPU or memory. */
export function allowancesOf(attempt: IAttemptRecords): Allowance[] {
  const { compute, training } = asPlaced(attempt).step;
  const { requests, limits } = hasPods(attempt) ? resourcesOf(compute) : {};
  const amounts = ({ cpu = '', memory = '' }: Record<string, string> = {}) => ({
    cpu: parseQuantity(cpu),
    memory: parseQuantity(memory)
  });
  return (training ? membersOf(training) : [{ name: '', role: 'worker' }]).map(
    ({ name, role }) => ({
      name,
      requests: { ...amounts(requests), gpus: role === 'ps' ? 0 : Number(compute.gpus) },
      limits: amounts(limits)
    })
  );
}

/** For each member, the records of the runners that it has had in one attempt. */
export function recordsByMember(attempt: IAttemptRecords, sampled: ISampled[]): UsageRecord[][] {
  const members = allowancesOf(attempt).map((): UsageRecord[] => []);
  for (const one of sampled.filter(one => one.attempt === attempt.attempt.attempt)) {
    members[one.member]?.push(one.record);
  }
  return members;
}

/** `sampled` is in the order in which the runners began. */
export function replicaUsage(
  attempt: IAttemptRecords,
  sampled: ISampled[],
  isRunning: boolean,
  now: number
): ReplicaUsage[] {
  const members = recordsByMember(attempt, sampled);
  return allowancesOf(attempt).map((allowance, position) => {
    const records = members[position];
    const last = records.at(-1);
    const isOver = !isRunning || last?.isLast;
    const state = !last ? 'unsampled' : isOver ? 'ended' : isFresh(last, now) ? 'live' : 'stale';
    // The cgroup also knows the limits that a LimitRange has added.
    const limits = {
      cpu: last?.cpuLimit ?? allowance.limits.cpu,
      memory: last?.memoryLimit ?? allowance.limits.memory
    };
    return {
      ...allowance,
      ...totalsOf(records),
      state,
      latest: (last && latestReadings(last, 1).at(0)) ?? null,
      limits,
      gpusMissing: last?.gpuFault ? (GPU_FAULTS[last.gpuFault] ?? GPU_FAULTS.failed) : null,
      flags: state === 'live' ? flagsOfRecord(last!, limits.memory) : []
    };
  });
}

function totalsOf(records: UsageRecord[]): Pick<ReplicaUsage, 'means' | 'peaks' | 'cpuSeconds'> {
  const gpus = records.flatMap(({ since, spans, gpus }) =>
    gpus.map(gpu => ({ since, spans, gpu }))
  );
  return {
    means: {
      cpu: meanOf(records.map(record => ({ ...record, values: record.cpu }))),
      memory: meanOf(records.map(record => ({ ...record, values: record.memory }))),
      gpu: meanOf(gpus.map(one => ({ ...one, values: one.gpu.utilisation })))
    },
    peaks: {
      cpu: mostOf(records.map(({ cpuPeak }) => cpuPeak)),
      memory: mostOf(records.map(({ memoryPeak }) => memoryPeak)),
      gpu: mostOf(gpus.map(({ gpu }) => gpu.utilisationPeak)),
      gpuMemory: mostOf(gpus.map(({ gpu }) => gpu.memoryPeak))
    },
    cpuSeconds: records.length ? sumOf(records.map(({ cpuSeconds }) => cpuSeconds)) : null
  };
}
