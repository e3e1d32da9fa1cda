import { expect, test } from 'vitest';
import { joinAffinities, onNode } from './affinity';

test("the node of a claim narrows each of the user's alternatives", () => {
  const terms = ['a', 'b'].map(zone => ({
    matchExpressions: [{ key: 'zone', operator: 'In', values: [zone] }]
  }));
  const chosen = {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } }
  };
  const matchFields = [{ key: 'metadata.name', operator: 'In', values: ['node-3'] }];
  expect(
    joinAffinities(chosen, onNode('node-3'))?.nodeAffinity
      ?.requiredDuringSchedulingIgnoredDuringExecution
  ).toEqual({
    nodeSelectorTerms: terms.map(term => ({ ...term, matchFields }))
  });
});
