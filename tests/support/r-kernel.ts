import { expect } from 'vitest';
import { notebook } from './notebooks';
import type { Project } from './project';

export const R_KERNEL = { name: 'ir', display_name: 'R', language: 'R' };

export const R_FILES = {
  'R/load.R': 'load_rows <- function() read.csv(file.path("data", "rows.csv"))',
  'data/rows.csv': 'x,y\n1,2\n2,4\n3,6\n'
};

/** With which Jupyter finds the kernel of a conda environment that has r-irkernel. */
export function rEnvironment(prefix: string, searchPath: string) {
  return { JUPYTER_PATH: `${prefix}/share/jupyter`, PATH: `${searchPath}:${prefix}/bin` };
}

export function rAnalysis(metadata: object = {}) {
  const cells = [
    'source("R/load.R")\nrows <- load_rows()\ncat("sum", sum(rows$y), "é\\n"); message("aside")',
    'rows',
    'plot(rows)',
    { source: 'stop("expected")', tags: ['raises-exception'] },
    { source: 'stop("skipped")', tags: ['skip'] },
    'saveRDS(lm(y ~ x, rows), "fit.rds")',
    'stop("on purpose")',
    'cat("never")'
  ];
  return notebook(cells, { kernelspec: R_KERNEL, ...metadata });
}

export async function expectAnalysis(project: Project, ...target: string[]): Promise<void> {
  expect(await project.slipway('run', 'n.ipynb', '--output', 'o.ipynb', ...target)).toEqual({
    status: 1,
    stdout: expect.stringMatching(/^sum 12 é\n$/),
    stderr: expect.stringMatching(/aside.*in cell 7: .*on purpose/s)
  });
  const outputs = JSON.parse(project.read('o.ipynb')).cells.map((cell: { outputs: object[] }) =>
    cell.outputs.at(-1)
  );
  expect(outputs).toMatchObject([
    { output_type: 'stream' },
    { data: { 'text/html': expect.anything() } },
    { data: { 'image/png': expect.any(String) } },
    { output_type: 'error', evalue: expect.stringContaining('expected') },
    undefined,
    undefined,
    { output_type: 'error' },
    undefined
  ]);
  const [{ id }] = await project.json('runs', ...target);
  expect(await project.json('artifacts', id, ...target)).toMatchObject([{ name: 'fit.rds' }]);
}
