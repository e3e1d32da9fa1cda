import { readFile } from 'node:fs/promises';
import { unescape } from 'node:querystring';
import { SlipwayError } from '../../contract/errors';
import type { Settings } from '../../contract/settings';
import { decodeText, systemCause } from '../io/files';
import { expandHome } from '../io/paths';
import { readCa } from '../pipelines/endpoint';

const VARIABLE = 'SLIPWAY_PROMETHEUS_URL';
/** What is left on an address that was copied from Prometheus's own page or API. */
const PAGE = /(\/(graph|query|api\/v1(\/query(_range)?)?))?\/*$/;

export interface IEndpoint {
  /** With any path prefix, and no credentials. It may be shown. */
  address: string;
  /** Where the address was given. */
  source: string;
  ca?: Buffer;
  authorization(): Promise<string | undefined>;
}

type Named = Pick<Settings, 'prometheusUrl' | 'prometheusCa' | 'prometheusTokenFile'>;

/** Null unless the user named one. An address is never guessed. */
export async function findEndpoint(
  settings: Named,
  env: NodeJS.ProcessEnv
): Promise<IEndpoint | null> {
  const { prometheusUrl: set, prometheusCa: caFile, prometheusTokenFile: tokenFile } = settings;
  const text = set || env[VARIABLE]?.trim();
  if (!text) {
    return null;
  }
  const source = set ? "Slipway's settings" : VARIABLE;
  const { origin, pathname, username, password } = parse(text, source);
  const basic = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  return {
    address: origin + pathname.replace(PAGE, ''),
    source,
    ca: caFile ? await readCa(caFile) : undefined,
    async authorization() {
      if (tokenFile) {
        return `Bearer ${await readToken(tokenFile)}`;
      }
      return username || password ? `Basic ${basic}` : undefined;
    }
  };
}

/** The text is not repeated in a refusal: it may hold a password. */
function parse(text: string, source: string): URL {
  if (/^https?:\/\/.*[/?#\\].*@/is.test(text)) {
    throw new SlipwayError(
      'invalid',
      `The address of Prometheus in ${source} has an @ after a /, ? or #; in a password, write these as %2F, %3F and %23.`
    );
  }
  if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text)) {
    throw new SlipwayError(
      'invalid',
      `The address of Prometheus in ${source} is not valid; give one such as http://prometheus.monitoring:9090.`
    );
  }
  return new URL(text);
}

async function readToken(file: string): Promise<string> {
  const refuse = (cause: string) =>
    new SlipwayError(
      'invalid',
      `The token file ${file} cannot be used (${cause}); name a file with Prometheus's bearer token in Slipway's settings.`
    );
  const bytes = await readFile(expandHome(file)).catch((error: unknown) =>
    Promise.reject(refuse(systemCause(error)))
  );
  const token = decodeText(bytes)
    .trim()
    .replace(/^Bearer\s+/i, '');
  if (!/^[!-~]+$/.test(token)) {
    throw refuse(token ? 'it holds more than one token' : 'it is empty');
  }
  return token;
}
