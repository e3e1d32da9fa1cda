import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { describeService } from '../../src/core/serving/describe';
import { REPOSITORY } from '../support/project';

/** Each is a slimmed InferenceService with its pods and events, as the real controller left them. */
const scenes = readFileSync(
  path.join(REPOSITORY, 'tests/recordings/serving/kserve-0.20.0.jsonl'),
  'utf8'
)
  .trim()
  .split('\n')
  .map(line => JSON.parse(line));

test.each([
  ['ready', 'ready', 1, /^$/],
  ['no runtime', 'failed', 0, /no usable runtime for onnx models/],
  ['update begun', 'starting', 1, /^The previous version still answers\.$/],
  ['update crashed', 'failed', 1, /No module named 'not_in_the_runtime'.*still answers/],
  ['model gone', 'failed', 0, /cannot be fetched \(.*No model found/],
  ['over quota', 'starting', 0, /quota kf-resource-quota has no room/]
])('%s is shown as %s', (name, phase, readyReplicas, reason) => {
  const seen = scenes.find(({ scene }) => scene === name);
  const model = describeService(seen, seen.now);
  expect(model).toMatchObject({ phase, readyReplicas });
  expect(model.reason ?? '').toMatch(reason);
});
