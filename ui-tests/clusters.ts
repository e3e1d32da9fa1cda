import { Remote } from '../tests/support/burst';
import { Profile, S3 } from '../tests/support/cluster';
import { test as base } from './lab';

/** `clusters` gives a namespace at home, and one on another cluster to burst to. */
export const test = base.extend<{ clusters: { profile: Profile; remote: Remote } }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads what a fixture needs from it.
  clusters: async ({}, use) => {
    const [profile, remote] = await Promise.all([
      Profile.create(),
      Remote.create(S3.AWS_ENDPOINT_URL)
    ]);
    await use({ profile, remote });
    profile.remove();
    remote.remove();
  }
});
