import { connect } from 'node:net';
import { errorCode } from './files';
import { NETWORK_FAULTS } from './http';

const CONNECT_MS = 4000;

export function addressOf(url: URL): { host: string; port: number } {
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port) || (url.protocol === 'https:' ? 443 : 80)
  };
}

/** Why no connection to this address can be opened from here, or null if one can. Nothing is sent. */
export function faultReaching(endpoint: string): Promise<string | null> {
  return new Promise(resolve => {
    const socket = connect(addressOf(new URL(endpoint)));
    const end = (fault: string | null) => {
      clearTimeout(timer);
      socket.destroy();
      resolve(fault);
    };
    const timer = setTimeout(() => end(`no answer within ${CONNECT_MS / 1000} s`), CONNECT_MS);
    socket.on('connect', () => end(null));
    socket.on('error', error => end(NETWORK_FAULTS[errorCode(error) ?? ''] ?? error.message));
  });
}

export function isLoopback(endpoint: string): boolean {
  return /^(localhost|127\.[\d.]+|::1|0\.0\.0\.0)$/.test(addressOf(new URL(endpoint)).host);
}
