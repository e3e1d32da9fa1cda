import { notebook } from './notebooks';
import { sourceProject } from './packages';
import { digests } from './secrets';

export const SERVICE_TOKEN = 'tok_4Fq9zLw27BbXe1';
/** The testbed's images have an older version. */
export const UPGRADED = { name: 'cycler', version: '99.0' };
export const ON_THE_CLAIM = { 'sales/2026.csv': 'amount\n3\n4\n' };
export const PRINTED = `total 7, cycler 99.0, token ${digests(SERVICE_TOKEN)}`;

/** It reads a claim by absolute path, imports an editable and an upgraded package, and needs a token. */
export function realNotebook(metadata: object = {}) {
  return {
    ...sourceProject('tools', 'tools', 'def total(rows): return sum(map(int, rows[1:]))'),
    'report.ipynb': notebook(
      [
        'import hashlib, os\nimport cycler, tools\ntoken = os.environ["SERVICE_TOKEN"]',
        'rows = open("/data/sales/2026.csv").read().split()',
        'print(f"total {tools.total(rows)}, cycler {cycler.VERSION}, token {hashlib.sha256(token.encode()).hexdigest()[:8]}")'
      ],
      metadata
    )
  };
}
