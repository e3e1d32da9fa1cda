import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../tests/support/notebooks';
import { findContext } from './contexts';
import { Credentials } from './credentials';

const config = (name: string, server: string, user = '{}') =>
  `clusters: [{name: c, cluster: {server: "${server}"}}]\nusers: [{name: ${name}, user: ${user}}]\ncontexts: [{name: ${name}, context: {cluster: c, user: ${name}}}]\n`;

test('several files merge as in kubectl: the first to define a name wins', () => {
  const folder = temporaryFolder({
    a: `\uFEFF# mine\n${config('one', 'https://a.invalid')}`.replaceAll('\n', '\r\n'),
    'sub/b': `${config('two', 'https://b.invalid', '{tokenFile: token}')}current-context: two`
  });
  const KUBECONFIG = ['absent', 'a', 'sub/b']
    .map(name => path.join(folder, name))
    .join(path.delimiter);
  expect(findContext({ KUBECONFIG })).toMatchObject({
    name: 'two',
    namespace: 'default',
    server: 'https://a.invalid',
    user: { tokenFile: path.join(folder, 'sub/token') }
  });
});

test('the complaint about a broken file does not quote its token', () => {
  const KUBECONFIG = path.join(temporaryFolder({ c: 'users:\n- user: {token: hunter2' }), 'c');
  expect(() => findContext({ KUBECONFIG })).toThrow(/^(?!.*hunter2).*cannot be read/s);
});

test('a credential plugin supplies the token, and its failure names the fix', async () => {
  const reply = JSON.stringify({ kind: 'ExecCredential', status: { token: 'from-plugin' } });
  const options = (script: string) => {
    const user = JSON.stringify({ exec: { command: 'sh', args: ['-c', script] } });
    const KUBECONFIG = path.join(
      temporaryFolder({ c: config('x', 'https://a.invalid', user) }),
      'c'
    );
    return new Credentials({ KUBECONFIG }, 'x').options();
  };
  expect((await options(`echo '${reply}'`)).headers).toEqual({
    Authorization: 'Bearer from-plugin'
  });
  await expect(options('echo expired >&2; exit 1')).rejects.toThrow(/expired.*sign in again/);
});

async function headersWith(token: string | Buffer) {
  const folder = temporaryFolder({
    c: config('x', 'https://a.invalid', '{tokenFile: t}'),
    t: token
  });
  return (await new Credentials({ KUBECONFIG: path.join(folder, 'c') }, 'x').options()).headers;
}

test.each([
  ['a BOM and CRLF', '\uFEFFabc.def\r\n'],
  ["PowerShell's UTF-16", Buffer.from('\uFEFFabc.def\r\n', 'utf16le')],
  ["its header's word", 'Bearer abc.def\n']
])('a token may be saved with %s', async (_, token) => {
  expect(await headersWith(token)).toEqual({ Authorization: 'Bearer abc.def' });
});

test('a wrapped token is named, and not quoted', async () => {
  await expect(headersWith('hunter\n2')).rejects.toThrow(/^(?!.*hunter).*holds a line break/s);
});

test('a kubeconfig may merge anchors, repeat a key, end a line in CR, or be empty', () => {
  const folder = temporaryFolder({
    a: '# nothing yet\n',
    b: `${config('x', 'https://a.invalid', '{<<: &shared {token: t}}')}current-context: y\rcurrent-context: x`
  });
  const KUBECONFIG = ['a', 'b'].map(name => path.join(folder, name)).join(path.delimiter);
  expect(findContext({ KUBECONFIG })).toMatchObject({ name: 'x', user: { token: 't' } });
});
