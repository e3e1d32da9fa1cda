/** What a reply other than JSON with status 200 means, whether Pipelines or a proxy sent it. */

import type { IncomingHttpHeaders } from 'node:http';
import type { Problem, SlipwayError } from '../../contract/errors';
import { TOKEN_AUDIENCE } from '../../core/pipelines/pod-default';
import { tryJson } from '../../core/text/json';
import { describeFault } from '../io/http';
import { claimsOf } from '../io/json';
import type { ICredential } from './credentials';
import type { IEndpoint } from './endpoint';
import { ConnectionFault, PipelinesError } from './faults';

export interface IRefusal {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

interface IErrorBody {
  code?: number;
  message?: string;
  error_message?: string;
}

const GRPC = { aborted: 10, unavailable: 14 };
const GIVE_ONE =
  'give a bearer token or a session cookie in the Slipway panel, or in SLIPWAY_PIPELINES_TOKEN or SLIPWAY_PIPELINES_COOKIE';

export function explainNetwork(endpoint: IEndpoint, fault: string): ConnectionFault {
  const { kind, message } = describeFault('Kubeflow Pipelines', endpoint, fault);
  return new ConnectionFault(kind, message);
}

export function explainRefusal(
  reply: IRefusal,
  endpoint: IEndpoint,
  credential: ICredential,
  isInPod: boolean
): SlipwayError {
  const { status, headers, text } = reply;
  const { address, source } = endpoint;
  const body = errorBody(text);
  const isRedirect = status >= 300 && status < 400;
  const isPage = !body && /^\s*</.test(text);
  const target = isRedirect ? redirectTarget(endpoint.url, headers.location) : null;
  const notPipelines = (cause: string) =>
    new ConnectionFault(
      'settings',
      `What answers at ${address} is not Kubeflow Pipelines (${cause}); correct the address in ${source}, which on Kubeflow ends in /pipeline.`
    );

  if (target && /\/apis\/v\d\w*\//.test(target)) {
    const moved = target.replace(/\/apis\/v\d\w*\/.*/, '');
    return new ConnectionFault(
      'settings',
      `${address} redirects to ${moved}, and credentials do not follow a redirect; name that address in ${source} if you trust it.`
    );
  }
  const asksLogin =
    [401, 403].includes(status) || /password|\b(sign|log)[ -]?(in|on)\b/i.test(text);
  if (isRedirect || (isPage && status < 500 && status !== 404 && asksLogin)) {
    const page = `${address} answers with a login page${target ? ` (${target})` : ''}`;
    return (
      expiry(credential) ??
      new ConnectionFault(
        'login',
        credential.kind === 'bearer' || credential.kind === 'cookie'
          ? `${page} in spite of ${credential.label}, which may have expired; sign in again and ${credential.renewal}.`
          : `${page}; sign in with a browser, then ${GIVE_ONE}.`
      )
    );
  }
  if (status === 401 || (status === 403 && !body)) {
    return unauthenticated(reply, address, credential, isInPod);
  }
  if (status === 429 || status > 500 || body?.code === GRPC.unavailable) {
    return new ConnectionFault(
      'unreachable',
      `Kubeflow Pipelines at ${address} is not serving (HTTP ${status}); try again later, or tell an admin.`
    );
  }
  if (status < 300) {
    return notPipelines('it does not send JSON');
  }
  if (status === 404 && (!body || body.message === 'Not Found')) {
    return notPipelines('HTTP 404');
  }
  return refused(status, body ?? { message: isPage ? `HTTP ${status}` : text });
}

function unauthenticated(
  { status, text }: IRefusal,
  address: string,
  credential: ICredential,
  isInPod: boolean
): ConnectionFault {
  const { kind, label, renewal, value } = credential;
  if (kind === 'none') {
    return new ConnectionFault(
      'no-token',
      isInPod
        ? `This server has no token for Kubeflow Pipelines (${label} is missing); create the PodDefault that the Slipway panel shows, and start the server with it.`
        : `Kubeflow Pipelines at ${address} asks who you are, and there is no token; ${GIVE_ONE}.`
    );
  }
  const { aud } = claimsOf(value);
  // Only the server knows which audience it wants: an admin can change it, and a gateway has its own.
  if (/audience/i.test(text)) {
    const has = aud ? `the audience ${[aud].flat().join(', ')}` : 'another audience';
    const [, wanted = TOKEN_AUDIENCE] = /target audiences \[\\*"([^"\\]+)/.exec(text) ?? [];
    const fix =
      kind === 'projected' && isInPod
        ? 'start the server with the PodDefault that the Slipway panel shows'
        : `have one made with "kubectl create token default-editor --audience ${wanted}"`;
    return (
      expiry(credential) ??
      new ConnectionFault(
        'wrong-audience',
        `Kubeflow Pipelines wants a token for the audience ${wanted}, and ${label} is for ${has}; ${fix}.`
      )
    );
  }
  return (
    expiry(credential) ??
    new ConnectionFault(
      /expired/i.test(text) ? 'expired' : 'rejected',
      `Kubeflow Pipelines at ${address} does not accept ${label} (${/expired/i.test(text) ? 'it has expired' : `HTTP ${status}`}); ${renewal}.`
    )
  );
}

function expiry({ label, renewal, value }: ICredential): ConnectionFault | null {
  const { exp } = claimsOf(value);
  const end = new Date(Number(exp) * 1000);
  return end.getTime() < Date.now()
    ? new ConnectionFault(
        'expired',
        `Kubeflow Pipelines does not accept ${label}, which expired at ${end.toISOString().slice(0, 16).replace('T', ' ')} UTC; ${renewal}.`
      )
    : null;
}

function refused(status: number, body: IErrorBody): PipelinesError {
  const detail = (body.message ?? body.error_message ?? '').trim() || `HTTP ${status}`;
  const say = (code: Problem['code'], message: string) =>
    new PipelinesError(status, detail, code, message);
  const cause = causeIn(detail);
  if (status === 403) {
    const field = (name: string) => new RegExp(`[{,]${name}:([\\w-]+)`).exec(detail)?.[1];
    const [, user = 'This account'] = /User '(.*?)'/.exec(detail) ?? [];
    const place = field('Namespace') ? ` in namespace "${field('Namespace')}"` : '';
    return say(
      'forbidden',
      `${user} may not ${field('Verb') ?? 'use'} ${field('Resource') ?? 'this'} of Kubeflow Pipelines${place}; choose your own namespace, or ask an admin for that right.`
    );
  }
  if (status === 404) {
    return say(
      'not-found',
      `Kubeflow Pipelines does not have it (${cause}); it may have been deleted.`
    );
  }
  // It answers 500 to much that is wrong with a request, and 409 to some.
  const isConflict = status === 409 && body.code !== GRPC.aborted;
  const isDown =
    status === 500 && /dial tcp|connection refused|bad connection|timeout/i.test(detail);
  return isDown
    ? say(
        'unreachable',
        `Kubeflow Pipelines is not serving (${cause}); try again later, or tell an admin.`
      )
    : say(isConflict ? 'conflict' : 'invalid', `Kubeflow Pipelines refused the request: ${cause}.`);
}

/** Each layer of the server puts its own "Failed to …: " before the cause. */
function causeIn(detail: string): string {
  const cause = detail
    .replace(/^((Failed to [^:]*|[A-Za-z ]*(Error|error|failed)): )+/, '')
    .replace(/\s+/g, ' ')
    .replace(/\.$/, '');
  return cause.length > 400 ? `${cause.slice(0, 400)}…` : cause;
}

function errorBody(text: string): IErrorBody | null {
  const body = tryJson(text) as IErrorBody | null;
  return typeof (body?.message ?? body?.error_message) === 'string' ? body : null;
}

/** Without its query, which may hold a secret of the login. */
function redirectTarget(base: URL, location: string | undefined): string | null {
  const url = location && URL.canParse(location, base.href) ? new URL(location, base) : null;
  return url && `${url.origin}${url.pathname}`;
}
