import type { TranslationBundle } from '@jupyterlab/translation';
import type { Compute } from '../../contract/notebook';
import type { Edge, OutlineStep, Reason } from '../../contract/outline';

export function reasonLabel(trans: TranslationBundle, reason: Reason): string {
  return {
    prev: trans.__('Ordered by hand'),
    settings: trans.__('It changes options, the environment or imports'),
    random: trans.__('Both use the random state'),
    outside: trans.__('Both use a program, database or module whose effects cannot be seen'),
    everything: trans.__('This step can reach any variable, as eval and globals() can')
  }[reason];
}

/** All that makes an edge, on one line. */
export function edgeLabel(trans: TranslationBundle, { variables, files, reasons }: Edge): string {
  const carried = [...variables, ...files].join(', ');
  return [carried, ...reasons.map(reason => reasonLabel(trans, reason))].filter(Boolean).join('; ');
}

/** What a step takes from earlier ones, or else which it follows. */
export function inputsLabel(trans: TranslationBundle, { edges, after }: OutlineStep): string {
  const carried = new Set(edges.flatMap(({ variables, files }) => [...variables, ...files]));
  if (carried.size) {
    return trans.__('Takes %1', [...carried].join(', '));
  }
  return after.length ? trans.__('After %1', after.join(', ')) : trans.__('Starts at once');
}

export function sizesLabel(trans: TranslationBundle, { cpu, memory, gpus }: Compute): string {
  return [cpu && trans.__('%1 CPU', cpu), memory, Number(gpus) > 0 && trans.__('%1 GPU', gpus)]
    .filter(Boolean)
    .join(', ');
}

/** The sizes, and the image without its registry or digest. */
export function computeLabel(trans: TranslationBundle, compute: Compute): string {
  const image = compute.image.replace(/@.*/, '').replace(/.*\//, '');
  return [sizesLabel(trans, compute), image].filter(Boolean).join(', ');
}
