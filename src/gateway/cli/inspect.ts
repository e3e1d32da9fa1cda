import type { Check } from '../../contract/connection';
import { formatDuration } from '../../core/format';
import { describeValues } from '../../core/plan/parameters';
import { isActive } from '../../core/runs/state';
import { causeAndFix, checkNode } from '../doctor/checks';
import type { IHost } from '../host/host';
import { findRuns, readIndex, summaryOf } from '../runs/catalogue';
import { LocalTarget } from '../targets/local';
import { follow, reportEnd } from './follow';
import { LogPrinter, parseRank } from './log-printer';
import { burstTarget, type ITargetOptions, openHomes, openRun, openTarget } from './options';
import { EXIT, print, printJson, printTable, say } from './terminal';

export async function runs(host: IHost, options: ITargetOptions): Promise<number> {
  const { name, homes } = await openHomes(host, options);
  const lists = homes.map(async home => {
    await home.wake();
    return findRuns(await readIndex(home), entry => summaryOf(home, entry, run => run.settle()));
  });
  const all = (await Promise.all(lists)).flat();
  const found = burstTarget(options)
    ? all
        .filter(run => run.steps.some(step => step.burst === name))
        .sort((a, b) => b.created - a.created)
    : all;
  if (options.json) {
    printJson(found);
  } else if (found.length) {
    const rows = found.map(({ id, state, created, finished, name, parameters, reason }) => [
      id,
      state,
      new Date(created).toLocaleString('sv'),
      finished || isActive(state) ? formatDuration((finished ?? Date.now()) - created) : '',
      name,
      describeValues(parameters).replace(/\s+/g, ' '),
      reason ?? ''
    ]);
    printTable([['ID', 'STATE', 'CREATED', 'TIME', 'NOTEBOOK', 'PARAMETERS', 'REASON'], ...rows]);
  } else {
    say(`There are no runs on ${burstTarget(options) ?? homes[0].description}.`);
  }
  return EXIT.done;
}

export async function logs(
  host: IHost,
  id: string,
  options: ITargetOptions & { follow?: boolean; step?: string; rank?: string }
): Promise<number> {
  const run = await openRun(host, id, options);
  const log = new LogPrinter(run, options.step, parseRank(options.rank ?? '0'));
  if (options.follow) {
    reportEnd(run, await follow(run, log));
    return EXIT.done;
  }
  const status = await run.settle();
  await log.printNew(true);
  if (!isActive(status.summary.state)) {
    reportEnd(run, status);
  }
  return EXIT.done;
}

export async function cancel(host: IHost, id: string, options: ITargetOptions): Promise<number> {
  const run = await openRun(host, id, options);
  await run.cancel();
  reportEnd(run, await follow(run, null));
  return EXIT.done;
}

export async function doctor(host: IHost, options: ITargetOptions): Promise<number> {
  const checks = [
    checkNode(),
    ...(await new LocalTarget(host).checks()),
    ...(await remoteChecks(host, options))
  ];
  if (options.json) {
    printJson(checks);
  } else {
    for (const { name, status, detail, fix } of checks) {
      print(`${status.padEnd(8)}${name}: ${detail}${fix ? `\n${' '.repeat(8)}${fix}` : ''}`);
    }
  }
  return checks.some(check => check.status === 'failed') ? EXIT.failed : EXIT.done;
}

async function remoteChecks(host: IHost, options: ITargetOptions): Promise<Check[]> {
  if (options.target === 'local') {
    const fix = 'Add --target cluster to check its credentials, rights, store and Kubeflow APIs.';
    return [{ name: 'Cluster', status: 'skipped', detail: 'Not contacted.', fix }];
  }
  if (burstTarget(options)) {
    const [{ healthOf }, { Catalogue, secretsCluster }] = await Promise.all([
      import('../burst/health'),
      import('../burst/catalogue')
    ]);
    const open = async () =>
      new Catalogue(host, secretsCluster(host, options)).open(options.target);
    return (await healthOf(open, true)).checks;
  }
  return openTarget(host, options).then(
    target => target.checks(),
    (error: unknown) => [{ name: 'Credentials', status: 'failed', ...causeAndFix(error) }]
  );
}
