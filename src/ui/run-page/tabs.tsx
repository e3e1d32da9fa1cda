import { Clipboard } from '@jupyterlab/apputils';
import React from 'react';
import type { RunDetail } from '../../contract/runs';
import { formatBytes } from '../../core/format';
import { typedForm } from '../../core/plan/parameters';
import { isActive } from '../../core/runs/state';
import { Button, Empty, LinkButton } from '../common/controls';
import { useTrans, useWorkbench } from '../common/view';
import { bringFiles } from '../runs/actions';

const MOST_FILES_SHOWN = 1000;

export function Files({ run }: { run: RunDetail }) {
  const workbench = useWorkbench();
  const trans = useTrans();
  const { artifacts, id } = run;
  if (artifacts.length === 0) {
    return (
      <Empty>
        {isActive(run.state)
          ? trans.__('The files that the run writes are listed when it ends.')
          : trans.__('The run stored no files.')}
      </Empty>
    );
  }
  const bring = (name: string) => workbench.reporting(() => bringFiles(workbench, id, [name]));
  return (
    <table className="jp-slipway-Table">
      <thead>
        <tr>
          <th>{trans.__('Name')}</th>
          <th>{trans.__('Size')}</th>
          <th>{trans.__('Actions')}</th>
        </tr>
      </thead>
      <tbody>
        {artifacts.slice(0, MOST_FILES_SHOWN).map(({ name, size }) => (
          <tr key={name}>
            <td className="jp-mod-wide">{name}</td>
            <td>{formatBytes(size)}</td>
            <td>
              <LinkButton onClick={() => bring(name)}>{trans.__('Bring here')}</LinkButton>
              {' · '}
              <a className="jp-slipway-Link" href={workbench.client.fileUrl(id, name)} download>
                {trans.__('Download')}
              </a>
            </td>
          </tr>
        ))}
        {artifacts.length > MOST_FILES_SHOWN && (
          <tr>
            <td colSpan={3}>
              {trans.__(
                'And %1 more, which "Bring files here" brings too.',
                artifacts.length - MOST_FILES_SHOWN
              )}
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

export function Events({ run }: { run: RunDetail }) {
  const trans = useTrans();
  const ours = (time: number | null, reason: string) =>
    time ? [{ time, reason, message: '', warning: false }] : [];
  const events = [
    ...ours(run.created, trans.__('Submitted')),
    ...run.events,
    ...ours(run.started, trans.__('Step started')),
    ...ours(run.finished, trans.__('Step ended'))
  ];
  // Kubernetes gives whole seconds.
  events.sort((a, b) => Math.floor(a.time / 1000) - Math.floor(b.time / 1000));
  return (
    <table className="jp-slipway-Table">
      <thead>
        <tr>
          <th>{trans.__('Time')}</th>
          <th>{trans.__('Event')}</th>
          <th>{trans.__('Message')}</th>
        </tr>
      </thead>
      <tbody>
        {events.map(({ time, reason, message, warning }, index) => (
          <tr key={index}>
            <td>{new Date(time).toLocaleTimeString()}</td>
            <td className={warning ? 'jp-slipway-Problem' : undefined}>
              {warning ? trans.__('Warning: %1', reason) : reason}
            </td>
            <td className="jp-mod-wide">{message}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Details({ run }: { run: RunDetail }) {
  const trans = useTrans();
  const { image, cpu, memory, gpus } = run.compute;
  const onCluster = run.place.kind === 'cluster';
  const facts: [string, string | null | false][] = [
    [trans.__('Run'), run.id],
    [trans.__('Notebook'), run.path ?? run.source],
    ...Object.entries(run.parameters).map(([name, json]): [string, string] => [
      trans.__('Parameter %1', name),
      typedForm(json)
    ]),
    [trans.__('Image'), onCluster && image],
    [trans.__('CPU'), onCluster && (cpu || null)],
    [trans.__('Memory'), onCluster && (memory || null)],
    [trans.__('GPUs'), onCluster && (gpus || null)],
    [onCluster ? trans.__('Pod') : trans.__('Machine'), run.host],
    [trans.__('Python'), run.python],
    [trans.__('Store'), run.store]
  ];
  return (
    <table className="jp-slipway-Table">
      <tbody>
        {facts
          .filter(([, value]) => typeof value === 'string')
          .map(([name, value]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td className="jp-mod-wide">{value}</td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}

export function Yaml({ run }: { run: RunDetail }) {
  const trans = useTrans();
  return (
    <div className="jp-slipway-Yaml">
      <Button onClick={() => Clipboard.copyToSystem(run.yaml)}>{trans.__('Copy')}</Button>
      <pre>{run.yaml}</pre>
    </div>
  );
}
