import type { Parameter } from '../../contract/plan';

/** Values typed into the form, by notebook. They belong to runs, and are not saved in the file. */
export class TypedParameters {
  private readonly typed = new Map<string, Map<string, { text: string; insteadOf: string }>>();

  /** Undefined goes back to the default. */
  set(path: string, { name, default: insteadOf }: Parameter, text: string | undefined): void {
    const values = this.typed.get(path) ?? new Map();
    this.typed.set(path, values);
    if (text === undefined) {
      values.delete(name);
    } else {
      values.set(name, { text, insteadOf });
    }
  }

  /** Editing a default in its cell is the later word, so it ends the value typed before. */
  get(path: string, parameters: Parameter[]): Record<string, string> {
    return Object.fromEntries(
      parameters.flatMap(({ name, default: current }) => {
        const value = this.typed.get(path)?.get(name);
        return value?.insteadOf === current ? [[name, value.text]] : [];
      })
    );
  }
}
