import aws4 from 'aws4';
import { SlipwayError } from '../../contract/errors';
import { send, textOf } from '../io/http';
import type { IS3Location } from '../stores/location';
import { S3Store } from '../stores/s3';
import { credentialsOf, errorCodeIn, type S3Client, SILENCE_MS } from '../stores/s3-client';

const HOUR = 3600;
/** A server refuses a life that is longer than it allows, so these are tried in turn. */
export const LONGEST_LIVES = [7 * 24 * HOUR, 36 * HOUR, 12 * HOUR, HOUR];
export const SHORTEST_LIFE = 900;
const AWS_HOST = /(?:^|\.)s3[.-](?:.*\.)?(amazonaws\.com(?:\.cn)?)$/;
const BUSY = /throttl|slowdown|timeout|limitexceeded/i;
/** SeaweedFS says so with a 503, for good. MinIO's like words mean that it is still starting. */
const NOT_SET_UP = /STS service not initialized|IAM not configured/;

export interface ITemporaryKeys {
  accessKey: string;
  secretKey: string;
  sessionToken: string;
  /** Milliseconds since 1970. */
  expires: number;
}

/**
 * Keys that reach `folder` of the exchange and nothing else. Null if the server has none to give;
 * if it cannot say, this fails.
 */
export async function temporaryKeys(
  exchange: S3Store,
  folder: string,
  lives: number[]
): Promise<ITemporaryKeys | null> {
  const policy = sessionPolicy(exchange.within(folder).client);
  for (const seconds of lives) {
    const keys = await ask(exchange.client, policy, seconds);
    if (keys) {
      return (await areLimited(exchange, folder, keys)) ? keys : null;
    }
  }
  // Wrong keys, and a proxy with nothing behind it, are refused just as a missing STS is.
  await exchange.holdsAny(`${folder}/`);
  return null;
}

/** AWS has STS on a host of its own, and there AssumeRole would need a role. */
function tokenService({ endpoint, region }: Pick<IS3Location, 'endpoint' | 'region'>) {
  const domain = AWS_HOST.exec(new URL(endpoint).hostname)?.[1];
  const fields: Record<string, string> = domain
    ? { Action: 'GetFederationToken', Name: 'slipway' }
    : { Action: 'AssumeRole', RoleSessionName: 'slipway' };
  return { url: new URL(domain ? `https://sts.${region}.${domain}` : `${endpoint}/`), fields };
}

function sessionPolicy({ bucket, prefix, location }: S3Client): string {
  const partition = /^cn-/.test(location.region)
    ? 'aws-cn'
    : /^us-gov-/.test(location.region)
      ? 'aws-us-gov'
      : 'aws';
  const arn = `arn:${AWS_HOST.test(new URL(location.endpoint).hostname) ? partition : 'aws'}:s3:::${bucket}`;
  const inside = `${prefix.replace(/[*?$]/g, '${$&}')}*`;
  const actions = [
    'GetObject',
    'PutObject',
    'DeleteObject',
    'AbortMultipartUpload',
    'ListMultipartUploadParts'
  ];
  return JSON.stringify({
    Version: '2012-10-17',
    Statement: [
      {
        Effect: 'Allow',
        Action: actions.map(name => `s3:${name}`),
        Resource: [`${arn}/${inside}`]
      },
      {
        Effect: 'Allow',
        Action: ['s3:ListBucket'],
        Resource: [arn],
        Condition: { StringLike: { 's3:prefix': [inside] } }
      }
    ]
  });
}

/** Null if the server refuses. */
async function ask(
  client: S3Client,
  policy: string,
  seconds: number
): Promise<ITemporaryKeys | null> {
  const { location } = client;
  const { url, fields } = tokenService(location);
  const form = { ...fields, Version: '2011-06-15', DurationSeconds: `${seconds}`, Policy: policy };
  const body = Buffer.from(new URLSearchParams(form).toString());
  const request = { method: 'POST', path: url.pathname, body };
  const { headers } = aws4.sign(
    { ...request, service: 'sts', region: location.region, host: url.host },
    credentialsOf(location)
  );
  const away = (fault: string) =>
    new SlipwayError(
      'unreachable',
      `${url.origin} cannot give temporary keys now (${fault}); check that it is running and can be reached.`
    );
  const asked = Date.now();
  const reply = await send(url, {
    ...request,
    headers,
    agent: client.agent,
    silenceMs: SILENCE_MS,
    explain: fault => (url.host === client.origin.host ? client.unreachable(fault) : away(fault))
  });
  const text = await textOf(reply.body);
  const { status } = reply;
  const code = errorCodeIn(text) ?? `HTTP ${status}`;
  const isDown = status >= 500 && status !== 501 && !NOT_SET_UP.test(text);
  if (isDown || [408, 429].includes(status) || BUSY.test(code)) {
    throw away(code);
  }
  const [accessKey, secretKey, sessionToken, expiration] = [
    'AccessKeyId',
    'SecretAccessKey',
    'SessionToken',
    'Expiration'
  ].map(name => new RegExp(`<${name}>\\s*([^<\\s]+)`).exec(text)?.[1]);
  if (status !== 200 || !accessKey || !secretKey || !sessionToken) {
    return null;
  }
  const expires = Date.parse(expiration ?? '') || asked + seconds * 1000;
  return { accessKey, secretKey, sessionToken, expires };
}

/** Some servers give keys but pass over the policy, or cannot apply it. */
async function areLimited(
  { client }: S3Store,
  folder: string,
  keys: ITemporaryKeys
): Promise<boolean> {
  const store = new S3Store({ ...client.location, ...keys }, client.agent);
  const mayList = async (prefix: string) => {
    const query = { 'list-type': '2', 'max-keys': '1', prefix: client.prefix + prefix };
    return (await store.client.complete('GET', null, { query, accept: [403] })).status !== 403;
  };
  const [inside, outside] = await Promise.all([mayList(`${folder}/`), mayList('')]);
  return inside && !outside;
}
