import { readFileSync } from 'node:fs';
import type http from 'node:http';
import path from 'node:path';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { Settings } from '../../contract/settings';
import { decodeText } from '../io/files';
import { isObjectName } from '../../core/kubernetes/names';
import { awsEndpoint, type ISecretKeys } from '../../core/store/kubeflow';

export interface IS3Keys {
  accessKey: string;
  secretKey: string;
  sessionToken?: string;
  /** Where the keys came from, for messages. */
  keysFrom: string;
  /** The Secret that already holds them in the namespace, if one does. */
  secret?: ISecretKeys;
}

export interface IWay {
  origin: URL;
  agent: http.Agent;
}

/** Another way to a server, for when there is no direct one. */
export interface IDetour {
  /** Null while the direct one is to be taken. */
  way(): Promise<IWay | null>;
  /** The direct one has failed. */
  reconsider(): void;
}

export interface IS3Location extends IS3Keys {
  uri: string;
  endpoint: string;
  region: string;
  /** Where the address and the bucket's name came from, for messages. */
  endpointFrom?: string;
  bucketFrom?: string;
  ca?: string;
  /** The server's certificate is not verified. */
  insecure?: boolean;
  /** The fix for a certificate that was refused, where AWS_CA_BUNDLE is not it. */
  explainCertificate?(fault: string): string;
  detour?: IDetour;
}

export type StoreAddress =
  { kind: 'folder'; path: string } | { kind: 's3'; uri: string } | { kind: 'claim'; claim: string };

export function parseStoreAddress(typed: string): StoreAddress {
  const text = typed.trim();
  const [, scheme, rest] = /^(\w+):\/\/(.*)$/s.exec(text) ?? [];
  const parts = rest?.split('/').filter(Boolean) ?? [];
  if (!scheme) {
    return { kind: 'folder', path: path.resolve(text) };
  }
  if (scheme === 's3' && parts.length && !parts.includes('..')) {
    return { kind: 's3', uri: `s3://${parts.join('/')}` };
  }
  if (scheme === 'pvc' && parts.length === 1 && isObjectName(parts[0])) {
    return { kind: 'claim', claim: parts[0] };
  }
  throw new SlipwayError(
    'invalid',
    `"${text}" is not a store; write s3://bucket/prefix, pvc://claim or a folder's path.`
  );
}

export function keysFromEnvironment(env: NodeJS.ProcessEnv): IS3Keys | null {
  const accessKey = env.AWS_ACCESS_KEY_ID?.trim();
  const secretKey = env.AWS_SECRET_ACCESS_KEY?.trim();
  const sessionToken = env.AWS_SESSION_TOKEN?.trim() || undefined;
  const keysFrom = 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';
  return accessKey && secretKey ? { accessKey, secretKey, sessionToken, keysFrom } : null;
}

export function s3Location(
  uri: string,
  keys: IS3Keys | null,
  env: NodeJS.ProcessEnv,
  settings?: Settings
): IS3Location {
  if (!keys) {
    throw new SlipwayError(
      'invalid',
      `There are no keys for ${uri}; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a Secret in Slipway's settings.`
    );
  }
  const region =
    settings?.s3Region || env.AWS_REGION?.trim() || env.AWS_DEFAULT_REGION?.trim() || 'us-east-1';
  const endpoint = settings?.s3Endpoint || env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL;
  return {
    ...keys,
    uri,
    region,
    endpoint: parseEndpoint(endpoint || awsEndpoint(region)),
    ca: readCa(env)
  };
}

export function parseEndpoint(typed: string): string {
  const url = URL.canParse(typed.trim()) ? new URL(typed.trim()) : null;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new SlipwayError(
      'invalid',
      `"${typed}" is not the address of an S3 server; write it like https://s3.example.com:9000.`
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

function readCa({ AWS_CA_BUNDLE: file }: NodeJS.ProcessEnv): string | undefined {
  try {
    return file ? decodeText(readFileSync(file)) : undefined;
  } catch (error) {
    throw new SlipwayError(
      'invalid',
      `AWS_CA_BUNDLE cannot be read (${messageOf(error)}); correct or unset it.`
    );
  }
}
