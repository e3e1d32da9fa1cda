import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { API_SERVER } from '../tests/support/cluster';
import type { Lab } from '../ui-tests/lab';
import { showGauges, withGround } from './watched-lab';

/** Two renewals of each watch, and whole rounds of each poll. */
const SECONDS = 180;
/** The gateway keeps its watches for up to a minute after the last tab has gone. */
const SETTLE_SECONDS = 70;
const TABS = 4;

/** Passes plain HTTP on to the real API server, and notes each request. */
async function countingProxy(seen: string[]) {
  const { cluster } = parse(readFileSync(process.env.KUBECONFIG!, 'utf8')).clusters[0];
  const ca = readFileSync(cluster['certificate-authority']);
  const server = createServer((asked, answer) => {
    const { method, headers, url: path = '' } = asked;
    seen.push(path.includes('watch=true') ? 'watch' : `${method} ${path.split('?')[0]}`);
    const options = { method, path, ca, headers: { ...headers, host: new URL(API_SERVER).host } };
    const onward = request(API_SERVER, options, reply => {
      answer.writeHead(reply.statusCode!, reply.headers).flushHeaders();
      reply.pipe(answer);
    });
    onward.on('error', () => answer.destroy());
    answer.on('close', () => answer.writableEnded || onward.destroy());
    asked.pipe(onward);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.unref();
}

/** A browser without a screen never hides a tab by itself. */
function hide({ page }: Lab): Promise<void> {
  return page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true });
    Object.defineProperty(document, 'visibilityState', { value: 'hidden' });
    document.dispatchEvent(new Event('visibilitychange'));
  });
}

void withGround(async ({ profile, start, openTab }) => {
  const seen: string[] = [];
  const fromTabs: string[] = [];
  const proxy = await countingProxy(seen);
  profile.setQuota({ pods: '100', 'requests.nvidia.com/gpu': '4' });
  const jupyter = await start(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  const tabs: Lab[] = [];
  const addTab = async () => {
    const lab = await showGauges(await openTab(jupyter));
    await lab.execute('slipway:open-dashboard');
    lab.page.on('request', one => one.url().includes('/slipway/v1/') && fromTabs.push(one.url()));
    tabs.push(lab);
  };
  const report = async (title: string, settle: number) => {
    await sleep(settle * 1000);
    seen.length = fromTabs.length = 0;
    await sleep(SECONDS * 1000);
    const perMinute = (count: number) => ((count * 60) / SECONDS).toFixed(1);
    const others = seen.filter(one => one !== 'watch');
    console.log(
      `  ${title}: ${perMinute(seen.length - others.length)} watch renewals, ` +
        `${perMinute(others.length)} other requests; ${perMinute(fromTabs.length)} to Jupyter`
    );
    for (const one of [...new Set(others)].sort()) {
      const count = others.filter(other => other === one).length;
      console.log(`      ${perMinute(count)}  ${one.replace(profile.name, '…')}`);
    }
  };

  console.log('\nRequests a minute to the API server, with the sidebar and the dashboard open');
  await addTab();
  await report('1 visible tab', 10);
  while (tabs.length < TABS) {
    await addTab();
  }
  await report(`${TABS} visible tabs`, 10);
  await Promise.all(tabs.map(hide));
  await report(`${TABS} hidden tabs`, SETTLE_SECONDS);
});
