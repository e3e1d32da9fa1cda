import { randomBytes } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import * as z from 'zod';
import { describesMachine } from '../../core/secrets/names';
import type { IHost } from '../host/host';
import { findInterpreter } from '../host/kernels';
import { readJsonOrNull } from '../io/json';
import { memoizeFor } from '../io/memo';
import { privatePath } from './folder';

const Variables = z.record(z.string(), z.string());
/** A kernel that was busy may write long after the browser has given up on it. */
const ABANDONED_MS = 60_000;
/** Finding a kernel that a plugin provides starts Python, and the panel plans often. */
const FRESH_MS = 20_000;

/** By notebook, what its live kernel last had that the server has not. It is kept nowhere else. */
const live = new Map<string, [string, string][]>();

const starting = new WeakMap<IHost, Map<string, () => Promise<NodeJS.ProcessEnv>>>();

export interface IKernelEnvironment {
  variables: Map<string, string>;
  /** Those that a new kernel would not have, or not with this value. */
  liveOnly: Set<string>;
}

export async function kernelEnvironment(
  host: IHost,
  kernel: string,
  notebook: string
): Promise<IKernelEnvironment> {
  const env = await startingEnvironment(host, kernel);
  const now = live.get(notebook) ?? [];
  return {
    variables: new Map([...Object.entries(env as Record<string, string>), ...now]),
    liveOnly: new Set(now.flatMap(([name, value]) => (env[name] === value ? [] : name)))
  };
}

function startingEnvironment(host: IHost, kernel: string): Promise<NodeJS.ProcessEnv> {
  // A kernel that cannot be found here starts from the server's.
  const find = async () => (await findInterpreter(host, kernel).catch(() => host)).env;
  const known = starting.get(host) ?? new Map<string, () => Promise<NodeJS.ProcessEnv>>();
  starting.set(host, known.set(kernel, known.get(kernel) ?? memoizeFor(FRESH_MS, find)));
  return known.get(kernel)!();
}

export async function awaitEnvironment(host: IHost): Promise<{ ticket: string; file: string }> {
  const ticket = randomBytes(16).toString('hex');
  await mkdir(folderOf(host, ticket), { recursive: true, mode: 0o700 });
  setTimeout(() => void drop(host, ticket).catch(() => undefined), ABANDONED_MS).unref();
  return { ticket, file: fileOf(host, ticket) };
}

/** Says whether the kernel has other variables than were known. One on another machine writes none. */
export async function takeEnvironment(
  host: IHost,
  ticket: string,
  notebook: string
): Promise<boolean> {
  const all = (await readJsonOrNull(fileOf(host, ticket), Variables)) ?? {};
  await drop(host, ticket);
  const own = Object.entries(all).filter(
    ([name, value]) => host.env[name] !== value && !describesMachine(name)
  );
  const before = live.get(notebook) ?? [];
  live.set(notebook, own);
  return JSON.stringify(own) !== JSON.stringify(before);
}

function folderOf(host: IHost, ticket: string): string {
  return privatePath(host, 'kernels', ticket);
}

function fileOf(host: IHost, ticket: string): string {
  return privatePath(host, 'kernels', ticket, 'environment.json');
}

function drop(host: IHost, ticket: string): Promise<void> {
  return rm(folderOf(host, ticket), { recursive: true, force: true });
}
