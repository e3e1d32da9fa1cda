import { isIP } from 'node:net';
import { connect } from 'node:tls';
import { SlipwayError } from '../../contract/errors';
import { addressOf } from '../io/reach';

const PATIENCE_MS = 5000;

export function isAboutCertificate(error: unknown): error is SlipwayError {
  return (
    error instanceof SlipwayError &&
    error.code === 'unreachable' &&
    /certificate/i.test(error.message)
  );
}

/** The refusal of a server's certificate, saying which one it is and which keys would accept it. */
export async function untrusted(
  server: URL,
  { message }: SlipwayError,
  secret: string,
  keys: { ca: string; insecure: string }
): Promise<SlipwayError> {
  const cause = /cannot be reached \((.*)\);/s.exec(message)?.[1] ?? 'it is not trusted';
  const fix = /altnames|hostname/i.test(cause)
    ? `use an address that it names in the Secret "${secret}"`
    : `add its CA to the Secret "${secret}" as "${keys.ca}"`;
  return new SlipwayError(
    'forbidden',
    `The certificate of ${server.origin}${await describe(server)} is not accepted (${cause}); ${fix}, or set "${keys.insecure}" to true there to go without the check.`
  );
}

/** It only shakes hands, so nothing is sent to a server that may be an impostor. */
function describe(server: URL): Promise<string> {
  const { host, port } = addressOf(server);
  return new Promise(resolve => {
    const socket = connect({
      host,
      port,
      servername: isIP(host) ? undefined : host,
      rejectUnauthorized: false
    });
    const answer = (text: string) => (socket.destroy(), resolve(text));
    socket.setTimeout(PATIENCE_MS, () => answer(''));
    socket.on('error', () => answer(''));
    socket.on('secureConnect', () => {
      const { subject, issuer, fingerprint256 } = socket.getPeerCertificate();
      const nameOf = (party?: typeof subject) => JSON.stringify(party?.CN ?? party?.O ?? '');
      answer(`, ${nameOf(subject)} from ${nameOf(issuer)} with SHA-256 ${fingerprint256},`);
    });
  });
}
