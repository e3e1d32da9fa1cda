import type { ILab } from './lab';
import type { Workbench } from './workbench';

type Options = Parameters<ILab['app']['commands']['addCommand']>[1];

/** A command's argument, if it is text. */
export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** Adds commands whose code loads when the first of them is used. */
export class Registry {
  constructor(
    readonly lab: ILab,
    readonly workbench: () => Promise<Workbench>
  ) {}

  /** `properties` describes its arguments. */
  add(command: string, options: Options, properties: object = {}, listed = true): void {
    const describedBy = { args: { type: 'object', properties } } as Options['describedBy'];
    // The palette gives the focus back when a command returns, which would undo what that showed.
    const execute: Options['execute'] = args => Promise.resolve(args).then(options.execute);
    this.lab.app.commands.addCommand(command, { ...options, describedBy, execute });
    if (listed) {
      this.list(command);
    }
  }

  list(command: string, args?: Record<string, string>): void {
    this.lab.palette?.addItem({ command, args, category: this.lab.trans.__('Slipway') });
  }

  /** Gives a function that loads a feature's actions, does one, and shows its failure. */
  actor<Actions>(load: () => Promise<Actions>) {
    return async <T>(action: (actions: Actions, bench: Workbench) => T | Promise<T>) => {
      const [actions, bench] = await Promise.all([load(), this.workbench()]);
      return bench.reporting(async () => action(actions, bench));
    };
  }
}
