import { expect, test } from 'vitest';
import { howToSelect } from './pod-default';

test.each([
  { matchLabels: { pipelines: 'yes' } },
  { matchExpressions: [{ key: 'pipelines', operator: 'In', values: ['yes'] }] }
])('the command gives a server the label that %j selects', selector => {
  const podDefault = { metadata: { name: 'token', namespace: 'team' }, spec: { selector } };
  expect(howToSelect(podDefault, 'lab')).toContain(
    'kubectl label notebook lab pipelines=yes -n team'
  );
});
