import { cpSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { IMAGES, Profile } from '../support/cluster';
import { notebook } from '../support/notebooks';
import { useKernel } from '../support/packages';
import { TESTBED } from '../support/project';
import { LONG } from '../support/tiers';

const FETCHED = path.join(TESTBED, 'fine-tuning');

let profile: Profile;
beforeAll(async () => void (profile = await Profile.create()));
afterAll(() => profile.remove());

const CELLS = [
  `import itertools, torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments, set_seed
set_seed(0)
name = "sentence-transformers/all-MiniLM-L6-v2"
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForSequenceClassification.from_pretrained(name, num_labels=2)`,
  `def examples(things):
    words = [(w, 1) for w in ("good", "great", "lovely", "superb")] + [(w, 0) for w in ("bad", "awful", "dull", "poor")]
    return [{**tokenizer(f"the {thing} was {word}"), "label": label} for thing, (word, label) in itertools.product(things, words)]
train, held_out = examples("film book meal hotel song trip".split()), examples(["play", "game"])
first = model.bert.encoder.layer[0].output.dense.weight.detach().clone()`,
  `arguments = TrainingArguments("out", num_train_epochs=4, per_device_train_batch_size=4, learning_rate=1e-4,
    use_cpu=True, ddp_backend="gloo", save_strategy="no", disable_tqdm=True, report_to="none")
trainer = Trainer(model, arguments, train_dataset=train, processing_class=tokenizer)
trainer.train()
answers = trainer.predict(held_out)
trainer.save_model("tuned")`,
  `import socket, torch.distributed as dist
weight, seen = model.bert.encoder.layer[0].output.dense.weight, [None, None]
dist.all_gather_object(seen, (socket.gethostname(), weight.sum().item()))
hosts, sums = map(set, zip(*seen))
print("pods", len(hosts), "models", len(sums), "changed", not weight.equal(first), "right", (answers.predictions.argmax(1) == answers.label_ids).mean())`
];

test(
  'a Hugging Face model is fine-tuned on two pods whose image lacks Transformers',
  LONG,
  async () => {
    cpSync(path.join(FETCHED, 'models'), profile.createClaim('models'), {
      recursive: true,
      verbatimSymlinks: true
    });
    const compute = { env: [{ name: 'HF_HUB_OFFLINE', value: '1' }] };
    const project = profile.project({ 'n.ipynb': notebook(CELLS, { slipway: { compute } }) });
    useKernel(project, path.join(FETCHED, 'kernel/bin/python3'));
    const where = ['--target', 'cluster', '--image', IMAGES.training, '--model-cache', 'models'];
    const printed = await project.output(
      'run',
      'n.ipynb',
      ...where,
      '--nodes',
      '2',
      '--kind',
      'job'
    );
    expect(printed.trim().split('\n').at(-1)).toBe('pods 2 models 1 changed True right 1.0');
    const [{ id }] = await project.json('runs', '--target', 'cluster');
    expect(await project.json('artifacts', id, '--target', 'cluster')).toContainEqual(
      expect.objectContaining({ name: 'tuned/model.safetensors' })
    );
  }
);
