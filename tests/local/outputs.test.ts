import { expect, test } from 'vitest';
import { compareWithNbclient } from '../support/nbclient';
import { notebook } from '../support/notebooks';
import { Project } from '../support/project';

const CELLS = [
  'import asyncio, sys, warnings\nimport matplotlib.pyplot as plt\nimport pandas as pd\nfrom IPython.display import *',
  'print("out"); print("err", file=sys.stderr); 6 * 7',
  '_ + 1, In[2][:5], __name__',
  '"suppressed";',
  '',
  'pd.DataFrame([range(30)] * 3)',
  'print(pd.DataFrame([range(30)] * 3))',
  'plt.plot([1, 4, 2]); print("before the figure")',
  '%matplotlib inline\nplt.bar([1], [2])\nplt.show()\nprint("after the figure")',
  'await asyncio.sleep(0)\nplt.plot([2, 1]);',
  'task = asyncio.create_task(asyncio.sleep(0, "slept"))',
  'await task',
  'handle = display(HTML("<b>first</b>"), display_id=True)\nprint("between")\ndisplay(Markdown("*x*"), JSON({"a": [1.5, None]}))',
  'handle.update(HTML("<b>updated later</b>"))',
  'for i in range(3):\n    clear_output(wait=True)\n    print("frame", i)',
  'print("gone")\nclear_output()',
  'print("stays")\nclear_output(wait=True)',
  'warnings.warn("careful")',
  '!echo shell\nlines = !echo captured\nlines',
  '%%capture held\nprint("hidden")',
  'held.stdout',
  '%%bash\necho from bash',
  '%%writefile made.py\nvalue = 5',
  'import made\nmade.value',
  'len?',
  { source: 'raise ValueError("expected")', tags: ['raises-exception'] },
  'import inspect\ndef f(): return 1\ninspect.getsource(f)'
];

test('every kind of output is what nbclient gives', async () => {
  const result = await compareWithNbclient(new Project({ 'n.ipynb': notebook(CELLS) }), 'n.ipynb');
  expect(result).toEqual({
    cells: CELLS.length,
    compared: CELLS.length,
    textOnly: 0,
    different: []
  });
});
