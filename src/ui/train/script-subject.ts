import type { Contents } from '@jupyterlab/services';
import { StepOptions } from '../../contract/notebook';
import type { ILab } from '../shell/lab';
import type { IScope, ISubject } from './subject';

/** A Python script, which runs as it is saved. */
export class ScriptSubject implements ISubject {
  readonly takesArguments = true;
  private readonly whole: IScope[];

  constructor(
    private readonly lab: ILab,
    public path: string
  ) {
    const own = StepOptions.parse({});
    const label = lab.trans.__('The script');
    this.whole = [
      { key: 'all', label, own, inherited: own.compute, draft: async () => ({ train: {} }) }
    ];
  }

  scopes(): IScope[] {
    return this.whole;
  }

  problem(): null {
    return null;
  }

  watch(listener: () => void): () => void {
    const { fileChanged } = this.lab.app.serviceManager.contents;
    const changed = (_: unknown, { type, oldValue, newValue }: Contents.IChangedArgs) => {
      if (type === 'rename' && oldValue?.path === this.path && newValue?.path) {
        this.path = newValue.path;
      }
      if (/\.py$/i.test(newValue?.path ?? oldValue?.path ?? '')) {
        listener();
      }
    };
    fileChanged.connect(changed, this);
    return () => fileChanged.disconnect(changed, this);
  }

  async prepare(): Promise<void> {
    const { documents } = this.lab;
    const editor = documents.findWidget(this.path, null);
    const context = editor && documents.contextForWidget(editor);
    if (context?.model.dirty) {
      await context.save();
    }
  }
}
