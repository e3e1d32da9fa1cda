import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { IMAGES, Profile } from '../support/cluster';
import { CredentialPlugin, DEVICE_CODE } from '../support/credential-plugin';
import { Jupyter } from '../support/jupyter';
import { notebook } from '../support/notebooks';
import { OidcIssuer } from '../support/oidc-issuer';
import { VENV } from '../support/project';
import { LONG } from '../support/tiers';

let profile: Profile;
beforeAll(async () => void (profile = await Profile.create()));
afterAll(() => profile.remove());

const ON_CLUSTER = ['--target', 'cluster'];

test('a command shows the prompt once, and its conductor needs no other', LONG, async () => {
  const plugin = new CredentialPlugin({ forgetful: true });
  const steps = notebook([
    { source: 'x = 41', tags: ['step:first'] },
    { source: 'print(x + 1)', tags: ['step:second'] }
  ]);
  const KUBECONFIG = profile.kubeconfig({ user: plugin.user() });
  const project = profile.project({ 'n.ipynb': steps }, { KUBECONFIG });
  const run = project.startSlipway('run', 'n.ipynb', ...ON_CLUSTER, '--image', IMAGES.plain);
  await expect.poll(() => run.seen.stderr).toContain(DEVICE_CODE);
  const token = profile.token();
  plugin.logIn({ token });
  expect(await run.done).toMatchObject({ status: 0, stdout: '42\n' });
  expect(plugin.calls()).toHaveLength(1);
  const written = project.stored().map(file => readFileSync(file, 'utf8'));
  expect([run.seen.stderr, ...written].join()).not.toContain(token);

  plugin.logIn({ token });
  const onTerminal = ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])'];
  const signIn = [path.join(VENV, 'bin', 'jupyter'), 'slipway', 'sign-in'];
  expect((await project.start('python', [...onTerminal, ...signIn]).done).stdout).toMatch(
    /Signed in: \S+default-editor/
  );
  expect(plugin.calls().map(({ spec }) => spec.interactive)).toEqual([false, true]);
});

test('commands that overlap refresh an OIDC token once', async () => {
  const issuer = await OidcIssuer.start(() => profile.token());
  onTestFinished(() => issuer.close());
  const project = profile.project({}, { KUBECONFIG: profile.kubeconfig({ user: issuer.user() }) });
  await Promise.all([1, 2].map(() => project.output('quota')));
  expect(issuer.refreshes).toBe(1);
  expect(project.read(project.env.KUBECONFIG!)).toContain(issuer.refreshToken);
});

test('while a plugin waits, all else goes on; a rejected token is not retried', LONG, async () => {
  const plugin = new CredentialPlugin();
  const KUBECONFIG = profile.kubeconfig({ user: plugin.user() });
  const cells = notebook(['print(1)'], { slipway: { compute: { image: IMAGES.plain } } });
  const project = profile.project({ 'n.ipynb': cells }, { KUBECONFIG });
  const jupyter = await Jupyter.start(project);
  onTestFinished(() => jupyter.stop());
  const connection = () => jupyter.call('GET', 'connection');
  const submit = (target: string) =>
    jupyter.call('POST', 'runs', { requestId: target, path: 'n.ipynb', target });
  const expirationTimestamp = new Date(Date.now() + 4000).toISOString();
  plugin.logIn({ token: profile.token(), expirationTimestamp });
  await jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });

  plugin.logOut();
  const prompt = async () => {
    await jupyter.fetch('GET', 'mountables?target=cluster');
    return (await connection()).signIns;
  };
  await expect
    .poll(prompt)
    .toMatchObject([{ state: 'waiting', text: expect.stringContaining(DEVICE_CODE) }]);
  const waiting = submit('cluster');
  const { id } = await submit('local');
  await expect
    .poll(async () => (await jupyter.call('GET', 'runs')).runs)
    .toMatchObject([{ id, state: 'succeeded' }]);
  expect(plugin.calls()).toHaveLength(2);
  plugin.logIn({ token: profile.token() });
  expect(await waiting).toMatchObject({ id: expect.any(String) });

  plugin.logIn({ token: 'revoked' });
  await expect(jupyter.call('POST', 'sign-in')).rejects.toThrow('does not accept the credentials');
  const calls = plugin.calls().length;
  for (let polls = 0; polls < 5; polls += 1) {
    expect(await prompt()).toMatchObject([{ state: 'needed' }]);
  }
  expect(plugin.calls()).toHaveLength(calls);

  // Signing in on the command line reaches the server too.
  plugin.logIn({ token: profile.token() });
  await project.output('sign-in');
  await expect.poll(prompt).toEqual([]);
  await expect.poll(connection).toMatchObject({ state: 'live' });
});
