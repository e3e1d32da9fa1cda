import { readFile } from 'node:fs/promises';
import type { Agent } from 'node:http';
import { systemCause } from '../io/files';
import { expandHome } from '../io/paths';
import { ConnectionFault } from './faults';

export interface IEndpoint {
  url: URL;
  /** For people. */
  address: string;
  /** What a saved credential is bound to. */
  key: string;
  /** How the user names another, for messages. */
  source: string;
  /** The namespace that the server is installed in, where that is known. */
  home: string | null;
  /** It is addressed by its service's name, so the cluster's other services can be too. */
  isService: boolean;
  ca?: Buffer;
  agent?: Agent;
  /** The file of the pod's own token, which OpenShift AI's server takes. */
  accountToken?: string;
}

/** It may be copied from the browser, or be a bare `host:port`. */
export function named(text: string, source: string): IEndpoint {
  const isPlain = /^(localhost|127\.0\.0\.1)\b|^[^/]*:8888(\/|$)/.test(text);
  const whole = text.includes('://') ? text : `${isPlain ? 'http' : 'https'}://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    // It is not quoted, since it may hold a password.
    throw new ConnectionFault(
      'settings',
      `The address of Kubeflow Pipelines in ${source} is not valid; write it as https://host/pipeline, with no user or password.`
    );
  }
  const prefix = url.pathname
    .replace(/\/apis(\/v\d\w*(\/.*)?)?\/*$/, '')
    .replace(/^\/_\//, '/') // the dashboard's frame around the same page
    .replace(/\/+$/, '');
  const address = `${url.origin}${prefix}`;
  const [, home = null] =
    /^(?:ml-pipeline|ds-pipeline-[\w-]+)(?:-ui)?\.([\w-]+)(?:\.svc(?:\..*)?)?$/.exec(
      url.hostname
    ) ?? [];
  return { url: new URL(address), address, key: address, source, home, isService: home !== null };
}

export async function readCa(file: string): Promise<Buffer> {
  const refuse = (cause: string) =>
    new ConnectionFault(
      'settings',
      `The CA file ${file} cannot be used (${cause}); name a PEM file in Slipway's settings.`
    );
  const ca = await readFile(expandHome(file)).catch((error: unknown) =>
    Promise.reject(refuse(systemCause(error)))
  );
  if (!ca.includes('-----BEGIN CERTIFICATE-----')) {
    throw refuse('it holds no certificate');
  }
  return ca;
}
