import type { Command } from 'commander';
import { SlipwayError } from '../../contract/errors';
import type { Output } from '../../contract/operations';
import type { QuotaRow } from '../../contract/resources';
import { isBytes, shareOf } from '../../core/resources/gauges';
import { formatMemory, formatNumber } from '../../core/usage/format';
import { Catalogue, secretsCluster } from '../burst/catalogue';
import type { IHost } from '../host/host';
import { gaugesOf, quotaOf } from '../resources/gauges';
import { machineRows } from '../resources/machine';
import { Mirrors } from '../resources/mirrors';
import { NamespaceView } from '../resources/view';
import { wantsIn } from '../resources/wants';
import { Tracker } from '../runs/tracker';
import { ClusterTarget } from '../targets/cluster/cluster';
import { burstTarget, type ITargetOptions } from './options';
import { EXIT, print, printJson, printTable, say } from './terminal';

type Figures = Output<'resources'>;
type Row = QuotaRow & { waiting: number | null };

export async function quota(
  host: IHost,
  options: ITargetOptions,
  command: Command
): Promise<number> {
  const isChosen =
    command.getOptionValueSource('target') !== 'default' ||
    options.namespace ||
    host.env.KUBECONFIG;
  const isLocal = isChosen ? options.target === 'local' : !secretsCluster(host, options);
  const figures = isLocal ? null : await figuresOf(host, options);
  if (isLocal && !isChosen) {
    say('With no cluster, these are the figures of this machine.');
  }
  const rows = figures
    ? namespaceRows(figures)
    : (await machineRows(host)).map(row => ({ ...row, waiting: 0 }));
  if (options.json) {
    printJson(rows);
    return EXIT.done;
  }
  const amount = (resource: string, figure: number | null) =>
    figure === null
      ? 'unknown'
      : isBytes(resource)
        ? formatMemory(figure)
        : formatNumber(figure, 3);
  printTable([
    ['RESOURCE', 'USED', 'HARD', 'WAITING', 'QUOTA'],
    ...rows.map(({ resource, used, hard, waiting, quota: name, scopes, inert }) => [
      resource,
      amount(resource, used),
      hard === null && figures && !figures.quota.missing ? 'none' : amount(resource, hard),
      waiting === 0 ? '' : amount(resource, waiting),
      [name, ...scopes, inert && '(Kubernetes counts nothing against this key)']
        .filter(Boolean)
        .join(' ')
    ])
  ]);
  if (figures) {
    printCluster(figures);
  }
  return EXIT.done;
}

async function figuresOf(host: IHost, options: ITargetOptions): Promise<Figures> {
  if (burstTarget(options)) {
    const site = await new Catalogue(host, secretsCluster(host, options)).open(options.target);
    const mirrors = new Mirrors(site.client);
    await mirrors.load(() => mirrors.of('resources'));
    return { quota: quotaOf(mirrors), ...gaugesOf(mirrors, wantsIn(mirrors, [])) };
  }
  const target = new ClusterTarget(host, options);
  // A namespace that does not exist has empty lists, which would read as no use.
  await target.place();
  return new NamespaceView(target, new Tracker(target, () => undefined)).resources();
}

function namespaceRows({ quota: { rows, missing }, requests, waiting }: Figures): Row[] {
  if (missing?.why === 'unreachable') {
    throw new SlipwayError('unreachable', missing.message);
  }
  const notes = [
    missing?.message,
    !rows.length &&
      !requests.missing &&
      `${missing ? '' : 'The namespace has no quota. '}These are the requests in use.`,
    (rows.length || !missing) && waiting.missing?.message
  ];
  notes.forEach(note => note && say(note));
  return (rows.length ? rows : requests.rows).map(row => ({
    ...row,
    waiting: shareOf(waiting.shares, row) || (waiting.missing ? null : 0)
  }));
}

function printCluster({ gpus, queues }: Figures): void {
  const count = (figure: number | null) => String(figure ?? 'unknown');
  const tables = [
    [
      ['GPU MODEL', 'FREE', 'TOTAL', 'RESOURCE'],
      ...gpus.models.map(one => [one.model, count(one.free), count(one.total), one.resource])
    ],
    [
      ['QUEUE', 'WAITING', 'ADMITTED', 'HELD'],
      ...queues.queues.map(one => [
        one.name,
        count(one.pending),
        count(one.admitted),
        one.held.join(' ')
      ])
    ]
  ];
  for (const table of tables.filter(rows => rows.length > 1)) {
    print('');
    printTable(table);
  }
}
