import type { IScalable, ISize } from './demand';

/** More than any node has, so that a mistyped count does not make the search long. */
const MOST_GPUS_TRIED = 128;

/** The most GPUs in all, on the fewest nodes; without GPUs, the most nodes. Never above the job's. */
export function largestSize(job: IScalable, fits: (size: ISize) => boolean): ISize | null {
  const { nodes: most, gpus: asked } = job.size;
  // Each count is tried, because a LimitRange can refuse few GPUs and take more.
  const fewer = Math.max(0, Math.min(asked - 1, MOST_GPUS_TRIED));
  let best: ISize | null = null;
  for (const gpus of [asked, ...Array.from({ length: fewer }, (_, index) => fewer - index)]) {
    const toBeat: number = best ? Math.floor((best.nodes * best.gpus) / gpus) : 0;
    let low = Math.max(job.fewestNodes, toBeat + 1);
    if (low > most || !fits({ nodes: low, gpus })) {
      continue;
    }
    for (let high = most; low < high;) {
      const middle = Math.ceil((low + high) / 2);
      [low, high] = fits({ nodes: middle, gpus }) ? [middle, high] : [low, middle - 1];
    }
    best = { nodes: low, gpus };
  }
  return best;
}
