import { randomUUID } from 'node:crypto';
import type { Check } from '../../contract/connection';
import { messageOf } from '../../contract/errors';
import { keys } from '../../core/store/layout';
import type { IStore } from '../stores/store';

/** A check that passes with what `probe` says, or fails with the cause and fix that it throws. */
export async function checked(name: string, probe: () => Promise<string>): Promise<Check> {
  try {
    return { name, status: 'ok', detail: await probe(), fix: null };
  } catch (error) {
    return { name, status: 'failed', ...causeAndFix(error) };
  }
}

/** Our messages read "cause; fix." */
export function causeAndFix(error: unknown): Pick<Check, 'detail' | 'fix'> {
  const [, cause, fix] = /^(.*); ([^;]*)$/s.exec(messageOf(error)) ?? [];
  return fix
    ? { detail: `${cause}.`, fix: fix[0].toUpperCase() + fix.slice(1) }
    : { detail: messageOf(error), fix: null };
}

export function checkStore(name: string, open: () => Promise<IStore>): Promise<Check> {
  return checked(name, async () => {
    const store = await open();
    const key = keys.probe(randomUUID());
    await store.write(key, Buffer.from('probe'));
    await store.list(keys.probe('')).finally(() => store.remove(key));
    return `${store.uri} can be written and listed`;
  });
}

export function checkNode(): Check {
  return {
    name: 'Node.js',
    status: 'ok',
    detail: `${process.version} at ${process.execPath}`,
    fix: null
  };
}
