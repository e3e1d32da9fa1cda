import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { type ICall, KubernetesClient } from '../../src/gateway/kubernetes/client';
import { findContext } from '../../src/gateway/kubernetes/contexts';
import { watch } from '../../src/gateway/kubernetes/watch';
import { API_SERVER, Profile } from '../support/cluster';
import { temporaryFolder } from '../support/notebooks';
import { Relay } from '../support/relay';
import { LONG } from '../support/tiers';

const QUICK = { renewSeconds: 2, graceMs: 500, longestPauseMs: 1000 };
let profile: Profile;
let relay: Relay;
beforeEach(
  async () =>
    void ([profile, relay] = await Promise.all([Profile.create(), Relay.before(API_SERVER)]))
);
afterEach(() => {
  relay.close();
  profile.remove();
});

function follow({
  user,
  Client = KubernetesClient,
  timing = QUICK
}: { user?: object; Client?: typeof KubernetesClient; timing?: typeof QUICK } = {}) {
  const env = { KUBECONFIG: profile.kubeconfig({ server: relay.url, user }) };
  const seen = {
    names: [] as unknown[],
    resyncs: 0,
    trouble: 'not yet connected' as string | null,
    troubles: 0
  };
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const listener = {
    changed: ({ metadata }: { metadata?: { name?: string } }) => seen.names.push(metadata?.name),
    resync: () => (seen.resyncs += 1),
    trouble: (error: unknown) => {
      seen.trouble = error ? (error as Error).message : null;
      seen.troubles += error ? 1 : 0;
    }
  };
  void watch(
    new Client(env, findContext(env), profile.name),
    'secrets',
    'watched',
    listener,
    stop.signal,
    timing
  );
  const seesChanges = async (name: string) => {
    await expect.poll(() => seen.trouble).toBeNull();
    profile.apply({ kind: 'Secret', metadata: { name, labels: { watched: 'yes' } } });
    await expect.poll(() => seen.names).toContain(name);
  };
  return { seen, seesChanges };
}

test('renews its watch without listing again', async () => {
  // On a busy machine a short grace would pass, and the watch be taken for dead.
  const { seen, seesChanges } = follow({ timing: { ...QUICK, graceMs: 30_000 } });
  await seesChanges('first');
  await sleep(QUICK.renewSeconds * 2000);
  await seesChanges('second');
  expect(seen).toEqual({ names: ['first', 'second'], resyncs: 1, trouble: null, troubles: 0 });
});

test('survives resets, says so meanwhile, and does not hammer the server', async () => {
  const { seen, seesChanges } = follow();
  await seesChanges('before');
  const connections = relay.connections;
  relay.cut();
  await sleep(3000);
  expect(seen.trouble).toContain('cannot be reached');
  expect(relay.connections - connections).toBeLessThan(10);
  relay.mend();
  await seesChanges('after');
  expect(seen.resyncs).toBe(2);
});

test('notices a connection that has gone silent', async () => {
  const { seen, seesChanges } = follow();
  await seesChanges('before');
  // A busy machine may have missed the short grace already.
  const { resyncs, troubles } = seen;
  relay.silence();
  await expect.poll(() => seen.resyncs).toBeGreaterThan(resyncs);
  await seesChanges('after');
  expect(seen.troubles).toBeGreaterThan(troubles);
});

test('lists again, quietly, when the server says its version is gone', async () => {
  let watches = 0;
  class Forgetful extends KubernetesClient {
    // A young cluster remembers every version of a built-in kind, but none from before a CRD.
    path() {
      return `/apis/kubeflow.org/v1alpha1/namespaces/${this.namespace}/poddefaults`;
    }

    stream(method: string, route: string, call: ICall = {}) {
      const isFirstWatch = call.query?.watch && (watches += 1) === 1;
      return super.stream(
        method,
        route,
        isFirstWatch ? { ...call, query: { ...call.query, resourceVersion: '1' } } : call
      );
    }
  }
  const { seen } = follow({ Client: Forgetful });
  await expect.poll(() => seen.resyncs).toBe(2);
  const metadata = { name: 'after', labels: { watched: 'yes' } };
  profile.apply({
    apiVersion: 'kubeflow.org/v1alpha1',
    kind: 'PodDefault',
    metadata,
    spec: { selector: {} }
  });
  await expect.poll(() => seen.names).toEqual(['after']);
  expect(seen.troubles).toBe(0);
});

test('takes up a rotated token', LONG, async () => {
  profile.apply({ kind: 'Secret', metadata: { name: 'anchor' } });
  const bound = profile.token(
    'default-editor',
    '--bound-object-kind=Secret',
    '--bound-object-name=anchor'
  );
  const tokenFile = path.join(temporaryFolder({ token: `${bound}\n` }), 'token');
  const { seen, seesChanges } = follow({ user: { tokenFile } });
  await seesChanges('before');
  profile.kubectl('delete', 'secret', 'anchor');
  await expect.poll(() => seen.trouble).toContain('does not accept the credentials');
  writeFileSync(tokenFile, profile.token());
  await seesChanges('after');
});
