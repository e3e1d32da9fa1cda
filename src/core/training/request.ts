import { parseOrRefuse, SlipwayError } from '../../contract/errors';
import type { OutlineStep } from '../../contract/outline';
import type { TrainRequest } from '../../contract/train-request';
import { Training } from '../../contract/training';
import { listed } from '../format';
import { layCompute } from '../plan/layers';

/** The steps, with the one that the request means made into training. */
export function withTrainRequest(steps: OutlineStep[], request: TrainRequest): OutlineStep[] {
  const chosen = chosenStep(steps, request);
  const training = parseOrRefuse(
    Training.strict(),
    { ...chosen.training, ...request.training },
    fault => `The training settings are not valid (${fault}); correct that field.`
  );
  const trained = {
    ...chosen,
    training,
    compute: layCompute(chosen.compute, request.compute),
    retries: request.retries ?? chosen.retries
  };
  // The cells above a selection were part of its step, and only prepare for it.
  const isPreparation = (step: OutlineStep) => request.cells && step.head === chosen.head;
  return steps.map(step =>
    step === chosen ? trained : isPreparation(step) ? { ...step, training: null } : step
  );
}

function chosenStep(steps: OutlineStep[], { step: name, cells }: TrainRequest): OutlineStep {
  const names = listed(
    steps.map(step => step.name),
    20
  );
  if (name !== undefined && !cells) {
    const named = steps.find(step => step.name === name);
    if (!named) {
      throw new SlipwayError('invalid', `There is no step "${name}"; name one of ${names}.`);
    }
    return named;
  }
  const marked = steps.filter(step => step.training);
  if (cells || steps.length === 1) {
    return steps.at(-1)!;
  }
  if (marked.length !== 1) {
    throw new SlipwayError(
      'invalid',
      `There are ${steps.length} steps (${names}); name the one that trains with --step, or train them all as one with --split none.`
    );
  }
  return marked[0];
}
