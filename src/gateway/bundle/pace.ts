import { setImmediate } from 'node:timers/promises';

const TURN_MS = 10;
const STEPS_BETWEEN_LOOKS = 32;

/** Waiting for each call to the disk is several times slower than blocking, so work blocks in short turns. */
export class Pace {
  private steps = 0;
  private began = performance.now();

  /** Counts one small piece of work. */
  isDue(): boolean {
    this.steps += 1;
    return this.steps % STEPS_BETWEEN_LOOKS === 0 && performance.now() - this.began > TURN_MS;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.began = performance.now();
  }
}
