import { expect, test } from 'vitest';
import { notebook, writeFiles } from '../support/notebooks';
import { Project } from '../support/project';

const CODE = `import os, boto3, helper
from dotenv import load_dotenv
os.environ["NOWHERE"], os.environ["FROM_DOTENV"], os.environ["HOME"], os.environ["CHOSEN"]
!echo $IN_SHELL`;

function project(): Project {
  const compute = { env: [{ name: 'CHOSEN', value: '1' }] };
  const variables = ['IN_SHELL', 'IN_MODULE', 'CHOSEN', 'AWS_SECRET_ACCESS_KEY', 'UNNAMED_TOKEN'];
  const made = new Project(
    {
      'n.ipynb': notebook([CODE], { slipway: { compute } }),
      'helper.py': 'import os\nos.getenv("IN_MODULE")',
      '.env': 'FROM_DOTENV=the-value',
      'huge.pem': 'x'.repeat(300_000)
    },
    Object.fromEntries(variables.map(name => [name, 'the-value']))
  );
  writeFiles(made.env.HOME!, { '.aws/credentials': 'the-value', '.netrc': 'the-value' });
  return made;
}

test('the plan offers by name what the code, its modules and its libraries read', async () => {
  const flags = ['--target', 'cluster', '--send', 'UNNAMED_TOKEN', '--send', '.env'];
  const plan = await project().output('plan', 'n.ipynb', ...flags);
  const unsent = (name: string) => `  ${name}: not sent to the cluster (--send ${name})`;
  expect(plan).toContain(
    [
      'Secrets:',
      unsent('~/.aws/credentials'),
      '  .env: sent to the cluster as a Secret',
      ...['AWS_SECRET_ACCESS_KEY', 'IN_MODULE', 'IN_SHELL'].map(unsent),
      '  UNNAMED_TOKEN: sent to the cluster as a Secret',
      '  NOWHERE: missing\n'
    ].join('\n')
  );
  expect(plan).not.toContain('the-value');
});

test('with no cluster, an export still prints, and names the Secret that it lacks', async () => {
  const flags = ['--to', 'kfp', '--send', 'IN_SHELL'];
  const { status, stdout, stderr } = await project().slipway('compile', 'n.ipynb', ...flags);
  const [secret] = /slipway-sent-\w+/.exec(stdout)!;
  expect([status, stderr]).toEqual([0, expect.stringContaining(`${secret} does not exist yet`)]);
  expect(stdout + stderr).not.toContain('the-value');
});

test.concurrent.for([
  ['TYPO=the-value', 'no variable or file "TYPO=…"'],
  ['PATH', 'PATH describes this machine'],
  ['huge.pem', 'pass the limit of 256 kB at huge.pem']
])('--send %s is refused', async ([name, message], { expect }) => {
  const flags = ['--target', 'cluster', '--send', name];
  const { status, stderr } = await project().slipway('plan', 'n.ipynb', ...flags);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('a named file with a token in it is offered, not bundled, and its paths are followed', async () => {
  const made = new Project({
    'n.ipynb': notebook(['for name in "openai.txt", "db.ini", "plain.yaml": open(name)']),
    'openai.txt': 'sk-proj-Zq81xKw0PbT5rLmNZq81xKw0',
    'db.ini': '[db]\r\npassword = opensesame\r\nrows = data/rows.csv',
    'plain.yaml': 'password: ${PASSWORD}\npad_token: endoftext',
    'data/rows.csv': ''
  });
  const names = (files: { name: string }[]) => files.map(({ name }) => name).sort();
  const { files, secrets } = await made.json('plan', 'n.ipynb', '--target', 'cluster');
  expect(names(files.largest)).toEqual(['data/rows.csv', 'plain.yaml']);
  expect(names(secrets.destinations[0].offers)).toEqual(['db.ini', 'openai.txt']);
  expect((await made.json('plan', 'n.ipynb')).files.count).toBe(4);
});
