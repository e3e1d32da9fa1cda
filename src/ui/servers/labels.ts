import type { TranslationBundle } from '@jupyterlab/translation';
import type { Rights } from '../../contract/managed';
import type { Server, ServerType } from '../../contract/servers';
import type { Action } from '../managed/actions';
import type { ReadList } from '../managed/hooks';
import { CommandIDs } from '../shell/ids';

export const readServers: ReadList<Server> = client => client.call('servers', {});

export function typeLabel(trans: TranslationBundle, type: ServerType): string {
  return {
    jupyter: 'JupyterLab',
    vscode: 'VS Code',
    rstudio: 'RStudio',
    desktop: trans.__('Desktop')
  }[type];
}

export function serverState(trans: TranslationBundle, { isIdle }: Server): string | undefined {
  return isIdle ? trans.__('Idle') : undefined;
}

export function sizeLabel(trans: TranslationBundle, { cpu, memory, gpus }: Server): string {
  return [cpu && trans.__('%1 CPU', cpu), memory, gpus > 0 && trans._n('%1 GPU', '%1 GPUs', gpus)]
    .filter(Boolean)
    .join(', ');
}

function spanLabel(trans: TranslationBundle, milliseconds: number): string {
  const minutes = Math.max(1, Math.round(milliseconds / 60_000));
  const hours = Math.round(minutes / 60);
  if (minutes < 90) {
    return trans.__('%1 min', minutes);
  }
  return hours < 48
    ? trans.__('%1 h', hours)
    : trans._n('%1 day', '%1 days', Math.round(hours / 24));
}

export function activityLabel(
  trans: TranslationBundle,
  server: Server,
  now: number
): string | null {
  if (server.phase !== 'ready') {
    return null;
  }
  return server.lastActivity === null
    ? trans.__('Last activity unknown')
    : trans.__('Last active %1 ago', spanLabel(trans, now - server.lastActivity));
}

export function cullLabel(
  trans: TranslationBundle,
  { stopsAt }: Server,
  now: number
): string | null {
  return stopsAt ? trans.__('Stops in %1 if it stays idle', spanLabel(trans, stopsAt - now)) : null;
}

/** Those for its row. Its page has more. */
export function serverActions(trans: TranslationBundle, server: Server, may: Rights): Action[] {
  const { phase, isSelf } = server;
  const isOff = phase === 'stopped' || phase === 'stopping';
  const mayChange = may.change && phase !== 'deleting';
  return [
    phase === 'ready' &&
      !isSelf && { label: trans.__('Connect'), command: CommandIDs.connectServer, isPrimary: true },
    mayChange &&
      isOff && { label: trans.__('Start'), command: CommandIDs.startServer, isPrimary: true },
    mayChange && !isOff && { label: trans.__('Stop…'), command: CommandIDs.stopServer }
  ];
}
