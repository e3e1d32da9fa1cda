import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { CredentialPlugin, DEVICE_CODE } from '../../../../tests/support/credential-plugin';
import { temporaryFolder } from '../../../../tests/support/notebooks';
import { OidcIssuer } from '../../../../tests/support/oidc-issuer';
import { Credentials } from '../credentials';
import { logins } from './logins';
import { redact } from './redact';

logins.attend('server', temporaryFolder());

function kubeconfig(user: object, cluster: object = {}): string {
  const config = stringify({
    clusters: [{ name: 'c', cluster: { server: 'https://a.invalid', ...cluster } }],
    users: [{ name: 'u', user }],
    contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }]
  });
  return path.join(temporaryFolder({ config: `# mine\n${config}`, 'ca.pem': 'CA' }), 'config');
}
const open = (KUBECONFIG: string) => new Credentials({ KUBECONFIG, PATH: process.env.PATH }, 'x');
const bearer = async (credentials: Credentials) =>
  (await credentials.options()).headers.Authorization;

test('all clients share one run of a plugin, until its token expires or is rejected', async () => {
  const plugin = new CredentialPlugin();
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }];
  const file = kubeconfig(plugin.user({ provideClusterInfo: true }), {
    'certificate-authority': 'ca.pem',
    extensions
  });
  plugin.logIn({ token: 'one', expirationTimestamp: new Date(Date.now() + 3000).toISOString() });
  const [a, b] = [open(file), open(file)];
  await Promise.all([a.signIn(false), b.signIn(false)]);
  expect(await Promise.all([a, b].map(bearer))).toEqual(['Bearer one', 'Bearer one']);
  expect(plugin.calls().map(({ spec }) => spec)).toEqual([
    {
      interactive: false,
      cluster: {
        server: 'https://a.invalid',
        'certificate-authority-data': btoa('CA'),
        config: { audience: 'a' }
      }
    }
  ]);

  plugin.logIn({ token: 'two' });
  await expect.poll(() => bearer(a)).toBe('Bearer two');
  const used = await a.options();
  a.forget(used);
  await expect.poll(() => bearer(b)).toBe('Bearer two');
  a.forget(used);
  a.forget(await a.options());
  await expect(a.options()).rejects.toThrow(/does not accept the credentials.*sign in again/);
  expect(plugin.calls()).toHaveLength(3);
});

test('a prompt is shown, and once cancelled is not repeated unasked', async () => {
  const plugin = new CredentialPlugin();
  const credentials = open(kubeconfig(plugin.user()));
  await expect(credentials.options()).rejects.toThrow('waiting for you to sign in');
  await expect.poll(() => logins.describe()[0].text).toContain(DEVICE_CODE);
  await logins.for('x')[0].cancel();
  expect(() => process.kill(plugin.calls()[0].pid, 0)).toThrow('ESRCH');
  await expect(credentials.options()).rejects.toThrow(/was cancelled; sign in again/);
  expect(logins.describe()).toMatchObject([{ context: 'x', state: 'needed' }]);

  plugin.logIn({ clientCertificateData: 'CERT', clientKeyData: 'KEY' });
  await credentials.signIn(true);
  expect(await credentials.options()).toMatchObject({ cert: 'CERT', key: 'KEY' });
  expect([plugin.calls().length, logins.describe()]).toEqual([2, []]);
});

test('a command with a slash lies beside the kubeconfig', async () => {
  const file = kubeconfig({ exec: { command: './get', env: [{ name: 'WHO', value: 'me' }] } });
  const script = '#!/bin/sh\necho "{\\"status\\": {\\"token\\": \\"$WHO\\"}}"';
  writeFileSync(path.join(file, '../get'), script, { mode: 0o755 });
  await open(file).signIn(false);
  expect(await bearer(open(file))).toBe('Bearer me');
});

const sh = (script: string) => ({ command: 'sh', args: ['-c', script] });
test.for([
  [
    { command: 'absent-plugin', installHint: 'brew\n  it' },
    /not installed; install it \(brew it\)/
  ],
  [{ ...sh('true'), interactiveMode: 'Always' }, /needs a terminal/],
  [{ args: [] }, /not described rightly \(command/],
  [sh('echo hunter22'), /^(?!.*hunter22).*printed no ExecCredential/],
  [sh('echo \'{"status": {"clientKeyData": "k"}}\''), /neither a token nor a certificate/],
  [sh('echo id_token=hunter2222 >&2; exit 3'), /status 3 \(id_token=\[hidden\]\)/]
] as const)('a plugin that cannot work is named: %j', async ([exec, says]) => {
  await expect(open(kubeconfig({ exec })).signIn(false)).rejects.toThrow(says);
});

test("an older provider's command gives its token", async () => {
  const config = {
    'cmd-path': 'echo',
    'cmd-args': '{"credential":{"access_token":"old"}}',
    'token-key': '{.credential.access_token}'
  };
  const credentials = open(kubeconfig({ 'auth-provider': { name: 'gcp', config } }));
  await credentials.signIn(false);
  expect(await bearer(credentials)).toBe('Bearer old');
});

test('OIDC keeps each rotated refresh token, and signs in anew by a device code', async () => {
  const issuer: OidcIssuer = await OidcIssuer.start(() => `id-${issuer.refreshes}`);
  onTestFinished(() => issuer.close());
  const file = kubeconfig(issuer.user());
  chmodSync(file, 0o600);
  const credentials = open(file);
  for (const round of [1, 2]) {
    await credentials.signIn(false);
    const used = await credentials.options();
    expect(used.headers.Authorization).toBe(`Bearer id-${round}`);
    expect(readFileSync(file, 'utf8')).toMatch(new RegExp(`^# mine.*refresh-${round}`, 's'));
    credentials.confirm(used);
    credentials.forget(used);
  }
  expect(statSync(file).mode & 0o777).toBe(0o600);

  issuer.refreshToken = 'revoked';
  await expect(credentials.options()).rejects.toThrow(/\(invalid_grant\); sign in again/);
  const signingIn = credentials.signIn(true);
  await expect.poll(() => logins.describe()[0]?.text).toContain(DEVICE_CODE);
  issuer.isConfirmed = true;
  await signingIn;
  expect(await bearer(open(file))).toBe('Bearer id-3');
});

test('a prompt loses its credentials, and keeps its link and code', () => {
  const prompt = 'Enter the token: AB12-CD34 at https://a.invalid/?state=abcdefghij&client_id=k\n';
  const verbose = 'Bearer abcdefghij eyJhbGciOiJSUzI1.e30.sig {"token": "abcdefghij"} hunter22';
  expect(redact(prompt + verbose, ['hunter22'])).toBe(
    `${prompt}Bearer [hidden] [hidden] {"token": "[hidden]"} [hidden]`
  );
});
