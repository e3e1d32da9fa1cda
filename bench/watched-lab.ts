import { type Browser, chromium } from '@playwright/test';
import { KubernetesClient } from '../src/gateway/kubernetes/client';
import { findContext } from '../src/gateway/kubernetes/contexts';
import { Profile } from '../tests/support/cluster';
import { Jupyter } from '../tests/support/jupyter';
import { LAUNCH_OPTIONS } from '../ui-tests/browser';
import { Lab } from '../ui-tests/lab';

export interface IGround {
  profile: Profile;
  /** Makes changes without blocking, as `Profile` would. */
  admin: KubernetesClient;
  /** Starts JupyterLab as default-editor, connected through `server` if one is given. */
  start(server?: string): Promise<Jupyter>;
  /** A tab in which JupyterLab has loaded. */
  openTab(jupyter: Jupyter): Promise<Lab>;
}

/** Do `work` with a namespace and a browser, and clear them away. */
export async function withGround(work: (ground: IGround) => Promise<void>): Promise<void> {
  const [profile, browser] = await Promise.all([Profile.create(), chromium.launch(LAUNCH_OPTIONS)]);
  const servers: Jupyter[] = [];
  try {
    await work({
      profile,
      admin: new KubernetesClient(process.env, findContext(process.env), profile.name),
      async start(server) {
        const KUBECONFIG = profile.kubeconfig({ server });
        const jupyter = await Jupyter.start(profile.project({}, { KUBECONFIG }));
        servers.push(jupyter);
        await jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
        return jupyter;
      },
      openTab: jupyter => openTab(browser, jupyter)
    });
  } finally {
    await browser.close();
    await Promise.all(servers.map(server => server.stop()));
    profile.remove();
  }
}

async function openTab(browser: Browser, jupyter: Jupyter): Promise<Lab> {
  const lab = new Lab(await browser.newPage({ viewport: { width: 1400, height: 1000 } }), jupyter);
  await lab.open();
  return lab;
}

export async function showGauges(lab: Lab): Promise<Lab> {
  await lab.execute('slipway:show-resources');
  await lab.sidebar.locator('.jp-slipway-QuotaGauge').first().waitFor({ timeout: 120_000 });
  return lab;
}

/** No scheduler looks at it, so it costs the testbed's one node nothing. */
export const UNSCHEDULED = { schedulerName: 'none' };
