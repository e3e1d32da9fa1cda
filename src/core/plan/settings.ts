import { LIMITS, pastLimit } from '../../contract/limits';
import { Compute } from '../../contract/notebook';
import { computeProblems } from './compute';
import { layCompute } from './layers';

/** What one layer of settings asks for a step. */
export interface ISettings {
  compute: Compute;
  /** Whether `--reuse` may skip the step. Absent where the layer does not say. */
  reusable?: boolean;
}

export function laySettings(...layers: ISettings[]): ISettings {
  return layers.reduce((base, over) => ({
    compute: layCompute(base.compute, over.compute),
    reusable: over.reusable ?? base.reusable
  }));
}

/** Unlike an empty field of a layer, an empty flag clears what lies under it. */
export function withFlags(settings: ISettings, flags: Partial<Compute> = {}): ISettings {
  const { compute, reusable } = laySettings(settings, { compute: Compute.parse(flags) });
  const cleared = Object.entries(flags).filter(([, value]) => value === '');
  return { compute: { ...compute, ...Object.fromEntries(cleared) }, reusable };
}

/**
 * Gathers another tool's settings one by one. One that we cannot use is left out and explained,
 * so that it does not keep a file from running where it does not matter.
 */
export class ForeignSettings implements ISettings {
  compute = Compute.parse({});
  reusable?: boolean;
  readonly problems: string[] = [];
  private count = 0;

  /** `what` begins a sentence about the setting; `fields` are meant to be a `Compute`'s. */
  add(what: string, fields: Partial<Record<keyof Compute, unknown>>): boolean {
    const { data } = Compute.safeParse(fields);
    const [problem] = data ? Object.values(computeProblems(data)) : [];
    if (data && !problem) {
      this.checkRoom();
      this.compute = layCompute(this.compute, data);
      return true;
    }
    this.leaveOut(what, problem);
    return false;
  }

  leaveOut(
    what: string,
    why = 'Its form is not one that Slipway knows; correct or remove it.'
  ): void {
    this.checkRoom();
    this.problems.push(`${what} is not applied. ${why}`);
  }

  private checkRoom(): void {
    this.count += 1;
    if (this.count > LIMITS.foreignSettings) {
      throw pastLimit(
        'A step',
        LIMITS.foreignSettings,
        "of Kale's or Elyra's settings",
        'remove some'
      );
    }
  }
}
