import { SlipwayError } from '../../contract/errors';
import { describeFault, type IReply } from '../io/http';
import type { IEndpoint } from './endpoint';

export function explainNetwork(endpoint: IEndpoint, fault: string): SlipwayError {
  const { kind, message } = describeFault('Prometheus', endpoint, fault);
  return new SlipwayError(kind === 'settings' ? 'invalid' : 'unreachable', message);
}

/** Why a reply holds no result. `complaint` is Prometheus's own text, if it is from Prometheus. */
export function explainReply(
  { address, source }: IEndpoint,
  { status, headers }: IReply,
  hadCredentials: boolean,
  complaint?: string
): SlipwayError {
  const signIn = `name a token file in Slipway's settings, or put user:password@ in the address`;
  if (status === 401 || status === 403) {
    return new SlipwayError(
      'forbidden',
      hadCredentials
        ? `Prometheus at ${address} refused the credentials (HTTP ${status}); renew them, or ask an admin for the right to query it.`
        : `Prometheus at ${address} refused a request without credentials (HTTP ${status}); ${signIn}.`
    );
  }
  if (status >= 300 && status < 400) {
    const { location = '' } = headers;
    const to = URL.canParse(location, address) ? new URL(location, address) : null;
    const moved = to && /^(.*)\/api\/v1\/query(_range)?$/.exec(to.origin + to.pathname)?.[1];
    return moved
      ? new SlipwayError('invalid', `${address} has moved to ${moved}; use that in ${source}.`)
      : new SlipwayError(
          'forbidden',
          `${address} redirects to a login page; ${signIn}, or use an address inside the cluster.`
        );
  }
  if (complaint) {
    return new SlipwayError(
      'unreachable',
      `Prometheus at ${address} could not answer (${complaint.slice(0, 200)}); choose a shorter period, or tell its admin.`
    );
  }
  if (status === 429 || status >= 500) {
    return new SlipwayError(
      'unreachable',
      `Prometheus at ${address} is not available (HTTP ${status}); try again later, or tell its admin.`
    );
  }
  const type = headers['content-type']?.split(';')[0].slice(0, 40);
  return new SlipwayError(
    'invalid',
    `${address} does not answer as Prometheus does (HTTP ${status}${type ? `, ${type}` : ''}); check the scheme, port and path of the address in ${source}.`
  );
}
