import { notices } from '../../host/notices';
import { claimsOf } from '../../io/json';
import { Issuer, type Tokens } from './issuer';
import { ProviderEntry } from './provider-entry';
import { type IAsking, type IGrant, type ISource, SourceError } from './source';

const EARLY_MS = 10_000;

/** By the refresh token that the kubeconfig still has, where its successors could not be written. */
const unwritten = new Map<string, Record<string, string>>();

/** The `oidc` auth-provider, whose tokens are in the kubeconfig and are renewed there. */
export function oidcProvider(
  given: Record<string, string>,
  userEntry: { file: string; name: string }
): ISource {
  const entry = new ProviderEntry(userEntry);
  const written = { token: given['id-token'], refresh: given['refresh-token'] };

  const keep = async (config: Record<string, string>, tokens: Tokens): Promise<IGrant> => {
    const refresh = tokens.refresh_token || config['refresh-token'];
    const fields = { 'id-token': tokens.id_token, ...(refresh && { 'refresh-token': refresh }) };
    await entry.update(fields).catch(() => {
      unwritten.set(config.inFile, fields);
      const notice = `Warning: the renewed token cannot be saved in ${userEntry.file}, so the next command may have to sign in again.`;
      notices.emit('notice', notice);
    });
    return grantOf(tokens.id_token);
  };
  const read = async (): Promise<Record<string, string>> => {
    const config = await entry.read();
    const inFile = JSON.stringify([userEntry, config['refresh-token']]);
    return { ...config, ...unwritten.get(inFile), inFile };
  };
  const usable = ({ 'id-token': token }: Record<string, string>, { rejected }: IAsking) => {
    const grant = token && token !== rejected ? grantOf(token) : null;
    return grant && (grant.expires ?? Infinity) > Date.now() + EARLY_MS ? grant : null;
  };

  return {
    identity: JSON.stringify([userEntry.file, given['idp-issuer-url'], given['client-id']]),
    name: `OIDC issuer ${given['idp-issuer-url'] ?? ''}`.trim(),
    written,
    secrets: [written.token, written.refresh, given['client-secret']].filter(Boolean),
    async obtain(asking) {
      const first = await read();
      const ready = usable(first, asking);
      if (ready) {
        return ready;
      }
      const issuer = await Issuer.discover({ ...first, ...pathsOf(given) }, asking.signal);
      const refreshed = await entry.locked(asking.signal, async () => {
        const config = await read();
        const { 'refresh-token': refresh } = config;
        const byAnother = usable(config, asking);
        if (byAnother || !refresh) {
          return byAnother ?? 'there is no refresh token';
        }
        const tokens = await issuer.refresh(refresh);
        return typeof tokens === 'string' ? tokens : keep(config, tokens);
      });
      if (typeof refreshed !== 'string') {
        return refreshed;
      }
      if (!issuer.offersDeviceCode || !asking.isExplicit) {
        throw refusal(refreshed, issuer.offersDeviceCode);
      }
      const tokens = await issuer.byDeviceCode(asking);
      if (typeof tokens === 'string') {
        throw refusal(tokens, ['access_denied', 'expired_token'].includes(tokens));
      }
      return entry.locked(asking.signal, async () => keep(await read(), tokens));
    }
  };
}

/** The context has them as absolute paths. */
function pathsOf({ 'idp-certificate-authority': file }: Record<string, string>) {
  return file ? { 'idp-certificate-authority': file } : undefined;
}

function refusal(cause: string, canSignIn: boolean): SourceError {
  return new SourceError(`gave no new token (${cause})`, {
    kind: 'lasting',
    fix: canSignIn ? undefined : 'sign in again with the tool that wrote your kubeconfig'
  });
}

function grantOf(token: string): IGrant {
  const { exp } = claimsOf(token);
  return { token, expires: typeof exp === 'number' ? exp * 1000 : null };
}
