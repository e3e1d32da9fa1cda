import { expect, test } from 'vitest';
import { consoleAddress } from './console';

const INSIDE = 'http://ml-pipeline.kubeflow.svc:8888';
const LAPTOP = 'http://localhost:8888/';

test.each([
  [INSIDE, 'https://kf.test/notebook/team/a/', 'https://kf.test/pipeline/#/runs/details/r1'],
  ['https://kf.test/pipeline', LAPTOP, 'https://kf.test/pipeline/#/runs/details/r1'],
  [INSIDE, 'https://hub.test/user/a/', null],
  ['http://localhost:9000', LAPTOP, null],
  ['https://ds-pipeline-dspa.team.svc:8443', 'https://shift.test/notebook/team/a/', null]
])('with the API at %s and JupyterLab at %s', (endpoint, lab, address) => {
  expect(consoleAddress(endpoint, lab, 'r1')).toBe(address);
});
