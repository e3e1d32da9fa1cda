import { readFile } from 'node:fs/promises';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { IHost } from '../host/host';
import { realLocation, sha256 } from '../io/files';
import type { KubernetesClient } from '../kubernetes/client';
import { privatePath, writePrivately } from './folder';

const Stored = z.object({
  decisions: z.array(z.object({ destination: z.string(), name: z.string(), isSent: z.boolean() }))
});
export type Decision = z.infer<typeof Stored>['decisions'][number];

const inTurn = pLimit(1);

export function homeDestination({ server, namespace }: KubernetesClient): string {
  return `home ${server.href} ${namespace}`;
}

export function burstDestination(target: string): string {
  return `burst ${target}`;
}

/** What the user has decided for one notebook. A file that cannot be read holds no consent. */
export async function readDecisions(host: IHost, notebook: string): Promise<Decision[]> {
  try {
    const text = await readFile(await fileFor(host, notebook), 'utf8');
    return Stored.parse(JSON.parse(text)).decisions;
  } catch {
    return [];
  }
}

export function decide(
  host: IHost,
  notebook: string,
  destination: string,
  choices: Record<string, boolean | null>
): Promise<void> {
  return inTurn(async () => {
    const others = (await readDecisions(host, notebook)).filter(
      one => one.destination !== destination || !Object.hasOwn(choices, one.name)
    );
    const made = Object.entries(choices).flatMap(([name, isSent]) =>
      isSent === null ? [] : { destination, name, isSent }
    );
    const text = JSON.stringify({ notebook, decisions: [...others, ...made] });
    await writePrivately(await fileFor(host, notebook), text);
  });
}

async function fileFor(host: IHost, notebook: string): Promise<string> {
  return privatePath(host, 'consent', `${sha256(await realLocation(notebook))}.json`);
}
