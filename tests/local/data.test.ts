import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { DataPath } from '../../src/contract/data';
import { notebook } from '../support/notebooks';
import { Project, PYTHON } from '../support/project';

test('each absolute path shows how it comes along, and no more is bundled than it names', async () => {
  const project = new Project({
    '../sets/rows.csv': 'rows',
    '../sets/model.bin': 'of an earlier run',
    '../years/2024.csv': 'year',
    '../years/notes.md': '',
    '../library/helper.py': '',
    '../huge/part': '',
    '../named/by-variable.txt': 'v',
    '../home/data/own.txt': 'own',
    '../home/private.txt': '',
    '../home/.aws/credentials': '',
    '../home/.config/tool/login.json': ''
  });
  const at = (name: string) => path.join(project.top, name);
  truncateSync(at('huge/part'), 2e9);
  project.env.INPUTS = at('named');
  project.write({
    'n.ipynb': notebook([
      `import os, sys, pathlib\nsys.path.append("${at('library')}")\nimport helper`,
      `open("${at('sets/rows.csv')}"); open(f"${at('years')}/{year}.csv"); out = "${at('huge')}"`,
      `model = "${at('sets/model.bin')}"\nopen(model, "w")`,
      'open(model)',
      '!cat $INPUTS/by-variable.txt /etc/hostname',
      `open(pathlib.Path.home() / "data/own.txt"); home = "${at('home')}"; route = "/api/v1"`,
      'open(os.path.expanduser("~/.aws/credentials")); open(os.path.expanduser("~/.config/tool/login.json"))',
      'open("absent.csv"); open("/nowhere/at/all.csv"); open("later.csv", "w"); open("later.csv")'
    ])
  });
  const { data, files } = await project.json('plan', 'n.ipynb', '--target', 'cluster');
  expect(
    Object.fromEntries(data.paths.map((one: DataPath) => [one.name, one.why ?? one.state]))
  ).toEqual({
    [at('library')]: 'bundled',
    [at('sets/rows.csv')]: 'bundled',
    [at('years')]: 'bundled',
    [at('named/by-variable.txt')]: 'bundled',
    '~/data/own.txt': 'bundled',
    [at('huge')]: 'unchosen',
    '/nowhere/at/all.csv': 'absent',
    'absent.csv': 'absent'
  });
  expect(files.count).toBe(5);
  expect(files.held).toEqual([
    { name: '~/.aws/credentials', reason: 'secret' },
    { name: '~/.config/tool/login.json', reason: 'secret' }
  ]);
  const refused = await project.slipway(
    'plan',
    'n.ipynb',
    '--target',
    'cluster',
    '--copy',
    '/no/such'
  );
  expect([refused.status, refused.stderr]).toEqual([
    2,
    expect.stringContaining('"/no/such" is to be copied')
  ]);
});

test("a module's cached bytecode is not an outside file", async () => {
  const project = new Project({ 'n.ipynb': notebook(['import helper']), 'helper.py': '' });
  execFileSync(PYTHON, ['-m', 'compileall', '-q', project.folder]);
  const { status, stderr } = await project.slipway('run', 'n.ipynb');
  expect([status, /beyond its bundle|pycache/.test(stderr)]).toEqual([0, false]);
});

test('a module that the kernel lacks comes with the way to install it', async () => {
  const project = new Project({ 'n.ipynb': notebook(['import not_installed']) });
  const said = async () => (await project.slipway('run', 'n.ipynb')).stderr;
  expect(await said()).toContain('has no not_installed; install its package with "%pip install"');
  project.write({ 'requirements.txt': 'not-installed' });
  expect(await said()).toContain('"%pip install -r requirements.txt"');
});

test('a local run names the outside files that it opened, and they can be included', async () => {
  const project = new Project({ '../far/x.txt': 'x', '../far/id_rsa': '', 'near.txt': '' });
  const far = path.join(project.top, 'far');
  const hidden = (text: string) => `bytes.fromhex("${Buffer.from(text).toString('hex')}").decode()`;
  project.write({
    'n.ipynb': notebook([
      `import os, json\nopen(${hidden(`${far}/x.txt`)}).read(); open(${hidden(`${far}/id_rsa`)}).read()`,
      `open(${hidden(`${far}/written.txt`)}, "w").close(); os.path.exists(${hidden('near.txt')});`
    ])
  });
  const { status, stderr } = await project.slipway('run', 'n.ipynb');
  expect([status, stderr.split('\n').filter(line => line.startsWith('  '))]).toEqual([
    0,
    [`  ${far}/id_rsa (credentials)`, `  ${far}/x.txt`, '  near.txt']
  ]);
  const { data } = await project.json(
    'plan',
    'n.ipynb',
    '--target',
    'cluster',
    '--include',
    `${far}/x.txt`
  );
  expect(data.paths).toMatchObject([{ name: `${far}/x.txt`, state: 'bundled' }]);
});
