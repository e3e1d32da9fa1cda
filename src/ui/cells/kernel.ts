import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Kernel } from '@jupyterlab/services';
import type { TranslationBundle } from '@jupyterlab/translation';
import { KernelAnswer, type KernelQuestion, type Meeting } from '../../contract/cells';
import { kernelExpression } from '../../core/cells/expression';

interface IEvaluated {
  data?: { 'text/plain'?: string };
  ename?: string;
  evalue?: string;
}

/** A cell that was queued before the question has failed, and the kernel dropped its queue. */
export class Aborted extends Error {}

export async function pythonKernel(
  { sessionContext }: NotebookPanel,
  trans: TranslationBundle
): Promise<Kernel.IKernelConnection> {
  await sessionContext.ready;
  const kernel = sessionContext.session?.kernel;
  if (!kernel || kernel.status === 'dead') {
    throw new Error(
      trans.__('The notebook has no running kernel; start one from the Kernel menu, and try again.')
    );
  }
  // A busy kernel may not answer; the notebook's metadata then tells the gateway the language.
  const language = kernel.status === 'idle' && (await kernel.info).language_info.name;
  if (language && language.toLowerCase() !== 'python') {
    throw new Error(
      trans.__(
        "This notebook's kernel speaks %1, and only Python's variables can travel; choose a Python kernel.",
        language
      )
    );
  }
  return kernel;
}

/** It waits its turn behind running cells, and leaves no trace in `In`, `Out` or the count. */
export async function askKernel(
  kernel: Kernel.IKernelConnection,
  meeting: Meeting,
  question: KernelQuestion,
  trans: TranslationBundle
): Promise<Exclude<KernelAnswer, { kind: 'refused' }>> {
  const { content } = await kernel
    .requestExecute({
      code: '',
      silent: true,
      store_history: false,
      stop_on_error: false,
      user_expressions: { answer: kernelExpression(meeting, question) }
    })
    .done.catch(() => {
      throw new Error(trans.__('The kernel stopped before it had moved the variables; try again.'));
    });
  if (content.status !== 'ok') {
    throw new Aborted(trans.__('A cell that ran just before has failed; mend it, and try again.'));
  }
  const { data, ename, evalue } = (content.user_expressions?.answer ?? {}) as IEvaluated;
  if (!data?.['text/plain']) {
    throw new Error(
      trans.__(
        'The kernel could not move the variables (%1); use a kernel that runs ipykernel on Python 3.9 or later.',
        ename ? `${ename}: ${evalue}` : trans.__('it gave no answer')
      )
    );
  }
  const answer = KernelAnswer.parse(JSON.parse(data['text/plain']));
  if (answer.kind === 'refused') {
    throw new Error(answer.message);
  }
  return answer;
}
