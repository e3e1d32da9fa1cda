import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { freePort } from '../support/jupyter';
import { type Files, notebook, parameters } from '../support/notebooks';
import { Project, VENV } from '../support/project';

const GOOD = notebook([parameters('epochs = 1\nfolder = str(1)'), 'print("ok")']);
const withCompute = (compute: object) => notebook(['1'], { slipway: { version: 1, compute } });

interface ICase {
  says: RegExp;
  content?: Files[string];
  args?: string[];
  env?: NodeJS.ProcessEnv;
}

const CASES: Record<string, ICase> = {
  'a truncated notebook': {
    content: JSON.stringify(GOOD).slice(0, 80),
    says: /n.ipynb is not valid JSON.*; restore it/
  },
  'an empty file': { content: '', says: /n.ipynb is empty; / },
  'a merge conflict': { content: '{\n<<<<<<< HEAD\n', says: /merge-conflict markers; resolve/ },
  'JSON that is no notebook': { content: { a: 1 }, says: /is not a notebook/ },
  'a cell of the wrong shape': {
    content: { cells: [{ cell_type: 'code', source: 5 }] },
    says: /not a valid notebook \(cells.0.source/
  },
  'a cell of an unknown type': {
    content: { cells: [{ cell_type: 'Code', source: '1' }] },
    says: /not a valid notebook \(cells.0.cell_type/
  },
  'a missing file': {
    args: ['run', 'absent.ipynb'],
    says: /no notebook at .*absent.ipynb; check the path/
  },
  'a script': { args: ['run', __filename], says: /is not a notebook; name an .ipynb file/ },
  'a folder': { args: ['run', '.'], says: /cannot be read .*; name a readable .ipynb file/ },
  'an unknown parameter': {
    args: ['run', 'n.ipynb', '--param', 'epoch=2'],
    says: /no parameter "epoch"; use one of epochs/
  },
  'a computed parameter': {
    args: ['run', 'n.ipynb', '--param', 'folder=x'],
    says: /"folder" cannot be set because its default is computed/
  },
  'a value of the wrong type': {
    args: ['run', 'n.ipynb', '--param', 'epochs=1.5'],
    says: /"epochs" takes a whole number/
  },
  'a parameter without a value': {
    args: ['run', 'n.ipynb', '--param', 'epochs'],
    says: /write it as NAME=VALUE/
  },
  'a missing kernel': {
    content: notebook(['1'], { kernelspec: { name: 'gone' } }),
    says: /kernel "gone" is not installed; .*python3/
  },
  'a bad quantity': {
    content: withCompute({ memory: '4GB' }),
    says: /Memory "4GB" is not a quantity; write it as 4Gi/
  },
  'a bad quantity as a flag': {
    args: ['run', 'n.ipynb', '--gpus', '0.5'],
    says: /GPUs "0.5" is not a count/
  },
  'settings from a later version': {
    content: notebook(['1'], { slipway: { version: 99 } }),
    says: /newer version; upgrade/
  },
  'a missing Node': {
    env: { PATH: path.join(VENV, 'bin') },
    says: /needs Node.js 20 or later and found none on PATH; install/
  },
  'an unknown target': {
    args: ['run', 'n.ipynb', '--target', 'moon'],
    says: /no target "moon" .*; choose among local, cluster, or add a burst target/
  },
  'no cluster': {
    args: ['run', 'n.ipynb', '--target', 'cluster'],
    says: /No cluster is configured.*set KUBECONFIG/
  },
  'a broken kubeconfig': {
    args: ['runs', '--target', 'cluster'],
    env: { KUBECONFIG: 'n.ipynb' },
    content: 'a: [',
    says: /cannot be read.*repair it/
  },
  'a store that is a file': {
    env: { SLIPWAY_STORE: 'n.ipynb' },
    says: /store at .* cannot be used.*SLIPWAY_STORE/
  },
  'a store of an unknown kind': {
    env: { SLIPWAY_STORE: 'ftp://x' },
    says: /"ftp:\/\/x" is not a store; write/
  },
  'S3 without keys': {
    env: { SLIPWAY_STORE: 's3://b/p' },
    says: /no keys for s3:\/\/b\/p; set AWS_ACCESS_KEY_ID/
  },
  'an output in a missing folder': {
    args: ['run', 'n.ipynb', '--output', 'no/out.ipynb'],
    says: /--output no\/out.ipynb cannot be written/
  },
  'a chosen file that is missing': {
    args: ['run', 'n.ipynb', '--include', 'absent.csv'],
    says: /absent.csv is chosen .* but does not exist/
  },
  'an unknown run': { args: ['logs', '../x'], says: /no run "..\/x" on this machine; list them/ },
  'an unknown option': { args: ['run', 'n.ipynb', '--frobnicate'], says: /unknown option/ }
};

async function expectRefusal({ says, content = GOOD, args = ['run', 'n.ipynb'], env }: ICase) {
  const project = new Project({ 'n.ipynb': content }, env);
  const { status, stdout, stderr } = await project.slipway(...args);
  expect(stderr).toMatch(says);
  expect({ status, stdout, lines: stderr.trim().split('\n').length }).toEqual({
    status: 2,
    stdout: '',
    lines: 1
  });
  expect(project.stored()).toEqual([]);
}

describe('is refused in one sentence, and leaves nothing', () => {
  test.each(Object.entries(CASES))('%s', (_, refused) => expectRefusal(refused));

  test('an unreachable store', async () => {
    const keys = { AWS_ACCESS_KEY_ID: 'a', AWS_SECRET_ACCESS_KEY: 'b' };
    const env = {
      SLIPWAY_STORE: 's3://b/p',
      AWS_ENDPOINT_URL: `http://127.0.0.1:${await freePort()}`,
      ...keys
    };
    await expectRefusal({
      env,
      says: /store at .* cannot be reached \(connection refused\); check/
    });
  });
});

describe('just runs', () => {
  const source = ['text = """é\r\n', 'b"""\r\n', 'print(ascii(text))'];
  const cells = [{ cell_type: 'code', source, metadata: {}, outputs: [], execution_count: null }];
  const text = JSON.stringify({ nbformat: 4, nbformat_minor: 0, metadata: {}, cells }, null, 1);
  const old = [
    { cell_type: 'heading', level: 2, source: ['Title'] },
    { cell_type: 'code', language: 'python', input: source, outputs: [] }
  ];

  test.each([
    ['a BOM, CRLF and no cell ids', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    [
      'nbformat 3',
      { nbformat: 3, nbformat_minor: 0, metadata: { name: '' }, worksheets: [{ cells: old }] }
    ]
  ])('%s, and gives a valid notebook', async (_, content) => {
    const project = new Project({ 'Мой Notebook (1).ipynb': content });
    expect(await project.output('run', 'Мой Notebook (1).ipynb', '--output', 'out.ipynb')).toBe(
      "'\\xe9\\nb'\n"
    );
    const check =
      'import nbformat; nbformat.validate(nbformat.read("out.ipynb", nbformat.NO_CONVERT))';
    expect(await project.start('python', ['-W', 'error', '-c', check]).done).toMatchObject({
      status: 0,
      stderr: ''
    });
  });
});
