import { expect, test } from 'vitest';
import { KINDS } from '../workloads/kinds';
import { countedOnce } from './waiting';

const LLM = { kind: KINDS.trainjob, job: { metadata: { name: 'llm' } } };
const below = (jobSet: string, suspend: boolean) => ({
  kind: KINDS.job,
  job: {
    metadata: { name: `${jobSet}-node-0`, labels: { 'jobset.sigs.k8s.io/jobset-name': jobSet } },
    spec: { suspend }
  }
});

test.for([
  { when: 'it has no Job', jobs: [LLM], counted: ['llm'] },
  { when: 'its Job is held back', jobs: [LLM, below('llm', true)], counted: ['llm'] },
  { when: 'its Job may run', jobs: [LLM, below('llm', false)], counted: ['llm-node-0'] },
  {
    when: "the Job is another JobSet's",
    jobs: [LLM, below('etl', true)],
    counted: ['llm', 'etl-node-0']
  }
])("a TrainJob's pods are counted once when $when", ({ jobs, counted }) => {
  expect(countedOnce(jobs).map(({ job }) => job.metadata.name)).toEqual(counted);
});
