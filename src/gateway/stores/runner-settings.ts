import { sha256 } from '../io/files';
import type { IS3Location } from './location';

/** The settings with which runner/s3.py reaches a store, and those of them that are secret. */
export function s3Settings(
  location: IS3Location
): Record<'plain' | 'secret', Record<string, string>> {
  const { uri, endpoint, region, accessKey, secretKey, sessionToken, ca } = location;
  return {
    plain: { STORE: uri, ENDPOINT: endpoint, REGION: region },
    secret: {
      ACCESS_KEY: accessKey,
      SECRET_KEY: secretKey,
      ...(sessionToken && { SESSION_TOKEN: sessionToken }),
      // A variable holds 128 KiB. Larger bundles are a system's own, with any private CA last.
      ...(ca && { CA: lastCertificates(ca) })
    }
  };
}

/** The Secret that holds a store's secret settings for pods that start at some later time. */
export function lastingSecret(uri: string, settings: Record<string, string>) {
  // Named by the store alone, so that new keys reach the schedules that exist.
  const name = `slipway-store-${sha256(uri).slice(0, 12)}`;
  const references = Object.fromEntries(Object.keys(settings).map(key => [key, { name, key }]));
  return { name, references };
}

function lastCertificates(bundle: string): string {
  const certificates = bundle.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  return (certificates ?? []).slice(-30).join('\n');
}
