import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fromCondaForge } from '../support/conda';
import { loadEach } from '../support/loading';
import { temporaryFolder } from '../support/notebooks';
import { countingRow, previewFile, tableOf, tablesPython, writeParquet } from '../support/previews';
import { REPOSITORY } from '../support/project';

function testSummaries(python: string, which: string): string {
  const args = ['-m', 'pytest', '--quiet', 'tests/python/test_summaries.py', '-k', which];
  return `${execFileSync(python, args, { cwd: REPOSITORY })}`;
}

test('Parquet files of four writers, in every codec and layout, show the same rows', async () => {
  const folder = temporaryFolder();
  writeParquet('layouts', folder);
  const names = readdirSync(folder);
  expect(names.length).toBeGreaterThan(40);
  for (const name of names) {
    const { preview } = await previewFile(path.join(folder, name));
    const width = name.startsWith('fastparquet') ? 4 : 5;
    const rows = Array.from({ length: 1000 }, (_, n) => countingRow(n).slice(0, width));
    expect.soft(preview.notes, name).toEqual([]);
    expect.soft(JSON.stringify(tableOf(preview).rows) === JSON.stringify(rows), name).toBe(true);
  }
  expect(await loadEach(tablesPython(), folder, { [names[0]]: 'len(it)' })).toEqual({
    [names[0]]: 300_000
  });
});

test('polars, Arrow and boosted trees are summarised', () => {
  expect(testSummaries(tablesPython(), 'polars or boosted')).toMatch(/\b2 passed/);
});

const MODELS = `
import shutil, keras, torch
from safetensors.torch import save_file

layer = torch.nn.Linear(3, 2)
torch.save(layer, "whole.pt")
torch.save(layer.state_dict(), "weights")
torch.save(layer.state_dict(), "old", _use_new_zipfile_serialization=False)
save_file(layer.state_dict(), "safe")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, name="out")])
model.save("model.keras")
model.save("model.h5")
shutil.copy("model.keras", "bare")
`;

test("PyTorch's and Keras's models are summarised, previewed and loaded", async () => {
  const packages = ['python=3.12', 'pytorch-cpu', 'keras', 'safetensors', 'pandas', 'pytest'];
  const python = path.join(
    process.env.SLIPWAY_TEST_MODELS ?? fromCondaForge(...packages),
    'python'
  );
  process.env.KERAS_BACKEND ??= 'torch';
  expect(testSummaries(python, 'torch or keras')).toMatch(/\b2 passed/);

  const folder = temporaryFolder();
  execFileSync(python, ['-c', MODELS], { cwd: folder, stdio: 'pipe' });
  const [tensors, layers] = ['it["weight"].numel() + it["bias"].numel()', 'it.count_params()'];
  const counts = await loadEach(python, folder, {
    'whole.pt': 'sum(part.numel() for part in it.parameters())',
    weights: tensors,
    old: tensors,
    safe: tensors,
    'model.keras': layers,
    'model.h5': layers,
    bare: layers
  });
  expect(Object.values(counts)).toEqual(Array(7).fill(8));
  expect(JSON.stringify(await previewFile(path.join(folder, 'bare')))).toContain(
    '["out","Dense","units=2, activation=\\"linear\\""]'
  );
});
