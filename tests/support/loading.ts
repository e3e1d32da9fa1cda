import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { loadingCell } from '../../src/core/previews/loading';
import { previewFile } from './previews';

const RUNNER = `
import json, sys
shown = {}
for name, code, variable, expression in json.load(sys.stdin):
    space = {}
    exec(code, space)
    shown[name] = eval(expression, {"it": space[variable]})
print(json.dumps(shown, default=str))
`;

/** Previews each file, runs its loading cell, and evaluates an expression of the value `it`. */
export async function loadEach(
  python: string,
  folder: string,
  expressions: Record<string, string>
): Promise<Record<string, unknown>> {
  const cells = [];
  for (const [name, expression] of Object.entries(expressions)) {
    const { preview } = await previewFile(path.join(folder, name));
    const { code, variable } = loadingCell({ path: name, name, pythonType: null, preview }, []);
    cells.push([name, code, variable, expression]);
  }
  const options = { cwd: folder, input: JSON.stringify(cells), stdio: 'pipe' } as const;
  return JSON.parse(`${execFileSync(python, ['-c', RUNNER], options)}`);
}
