import { expect } from '@playwright/test';
import { Profile } from '../tests/support/cluster';
import { CredentialPlugin, DEVICE_CODE, LOGIN_PAGE } from '../tests/support/credential-plugin';
import { expectAccessible } from './axe';
import { test } from './lab';

let profile: Profile;
test.beforeEach(async () => void (profile = await Profile.create()));
test.afterEach(() => profile.remove());

test(
  'the panel shows a login prompt, and after an expiry offers to sign in again',
  { tag: '@long' },
  async ({ start, page }) => {
    const plugin = new CredentialPlugin({ forgetful: true });
    const KUBECONFIG = profile.kubeconfig({ user: plugin.user() });
    const lab = await start(profile.project({}, { KUBECONFIG }));
    await lab.show('sidebar');
    await lab.press(lab.sidebar, 'Connect a cluster');
    await lab.press(lab.dialog, 'Connect');
    await expect(lab.sidebar).toContainText(DEVICE_CODE);
    await expect(lab.sidebar.getByRole('link', { name: LOGIN_PAGE })).toBeVisible();
    await expectAccessible(lab.sidebar, 'a login prompt');
    const expirationTimestamp = new Date(Date.now() + 3000).toISOString();
    plugin.logIn({ token: profile.token(), expirationTimestamp });
    await expect(lab.sidebar).toContainText('Connected to testbed');

    await expect(async () => {
      await lab.jupyter.fetch('GET', 'mountables?target=cluster');
      await expect(lab.sidebar).toContainText(DEVICE_CODE, { timeout: 500 });
    }).toPass();
    await lab.press(lab.sidebar, 'Cancel');
    await expect(lab.sidebar).toContainText('was cancelled');
    expect(plugin.calls()).toHaveLength(2);

    await lab.press(lab.sidebar, 'Sign in again');
    await expect(lab.sidebar).toContainText(DEVICE_CODE);
    plugin.logIn({ token: profile.token() });
    await expect(page.getByText('Signed in.')).toBeVisible();
    await expect(lab.sidebar).toContainText('Connected to testbed');
    await expect(lab.sidebar).not.toContainText('Signing in');
  }
);
