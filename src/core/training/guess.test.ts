import { expect, test } from 'vitest';
import { scriptCell } from '../plan/script-cell';
import { TrainingCode } from './guess';

const code = (own: string, files: Record<string, string> = {}, earlier: string[] = []) =>
  new TrainingCode({ own: [own], earlier, files: new Map(Object.entries(files)) });

const DDP = 'import torch.distributed as dist\ndist.init_process_group("gloo")';
const SPAWN = 'import torch.multiprocessing as mp\ndef main():\n    mp.spawn(work, nprocs=2)\n';

test.each([
  ['import os, torch.nn as nn', 'pytorch'],
  ['from tensorflow.keras import layers', 'tensorflow'],
  ['if True: import tensorflow as tf', 'tensorflow'],
  ['from transformers import (\n  Trainer,\n)', 'pytorch'],
  ['import transformers, tensorflow', 'tensorflow'],
  ['import keras', 'tensorflow'],
  ['os.environ["KERAS_BACKEND"] = \'torch\'\nimport keras', 'pytorch'],
  ['import torch, tensorflow as tf\ntf.distribute.MultiWorkerMirroredStrategy()', 'tensorflow'],
  ['!torchrun train.py', 'pytorch'],
  ['# import torch\n"""\nimport tensorflow\n"""\nprint("first: import torch")', null],
  ['from . import torch_helpers\nfrom mine import torch', null]
])('the framework of %j is %s', (source, framework) => {
  expect(code(source).framework()).toBe(framework);
});

test.each([
  [DDP, true],
  ['from transformers import Trainer\nTrainer(model).train()', true],
  ['import os\nrank = int(os.environ["RANK"])', true],
  ['print("a # b"); dist.init_process_group()', true],
  ['import torch\nclass Trainer: pass\nTrainer().fit()', false],
  ['import torch.distributed as dist  # init_process_group later', false]
])('whether %j distributes is %s', (source, distributes) => {
  expect(code(source).distributes('pytorch')).toBe(distributes);
});

test.each([
  [`${SPAWN}main()`, true],
  ['from torch.multiprocessing import spawn\nspawn(work)', true],
  ['p = mp.Process(target=work, args=(rank, size))', true],
  ['notebook_launcher(train)', true],
  ['!cd src && OMP_NUM_THREADS=1 \\\n  torchrun --nproc-per-node 2 a.py', true],
  ['!{sys.executable} -m torch.distributed.run a.py', true],
  ['%%bash\n/opt/bin/accelerate launch a.py', true],
  ['subprocess.run(["torchrun", "a.py"])', true],
  ['os.system("deepspeed a.py")', true],
  ['import subprocess\nraise SystemExit("Start this with torchrun --nproc 2")', false],
  ['USAGE = "torchrun a.py"', false],
  ['!pip install deepspeed accelerate\n!echo torchrun', false],
  ['import subprocess\nTrainer(strategy="deepspeed")', false],
  ['mp.set_start_method("spawn")', false]
])('whether %j starts its own ranks is %s', (source, spawns) => {
  expect(code(source).spawns()).toBe(spawns);
});

test('only code that the step reaches can start ranks', () => {
  const files = { 'lib.py': `${SPAWN}def work(): pass\nif __name__ == "__main__":\n    main()` };
  expect(code('from lib import work\nwork()', files).spawns()).toBe(false);
  expect(code('import lib\nlib.main()', files).spawns()).toBe(true);
  expect(code('!python -m lib', files).spawns()).toBe(true);
  expect(code('!bash go.sh', { 'go.sh': '# go\ntorchrun a.py' }).spawns()).toBe(true);
  expect(code(DDP, {}, [`${SPAWN}main()`, '!torchrun a.py']).spawns()).toBe(false);
  expect(code('main()', {}, [SPAWN]).spawns()).toBe(true);
});

test("one script does not decide another's", () => {
  const files = {
    'my train.py': 'from net import build',
    'src/net.py': 'import tensorflow',
    '../other/my train.py': `${DDP}\n${SPAWN}main()`
  };
  const step = code(scriptCell('my train.py', ''), files);
  expect([step.framework(), step.distributes('tensorflow'), step.spawns()]).toEqual([
    'tensorflow',
    false,
    false
  ]);
});

test('a long run of any one thing is read in linear time', () => {
  const pieces = [' ', '\n', 'a', '"', "'''x", '"\\', '!', '! a/', 'import (', ':from a ', '"a" '];
  for (const piece of [
    ...pieces,
    'Process(',
    'from torch import ',
    'def a():a\n',
    '"MASTER_ADDR"]'
  ]) {
    const text = piece.repeat(100_000 / piece.length);
    const step = code(`import subprocess, lib\n${text}`, { 'lib.py': text }, [text, text]);
    expect([step.spawns(), step.distributes('pytorch'), step.meetsOnOneMachine()]).not.toContain(
      true
    );
  }
});
