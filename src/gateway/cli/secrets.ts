import type { SecretOffer, SecretsPreview } from '../../contract/secrets';
import { listed } from '../../core/format';

/** The lines that `plan` prints. */
export function describeSecrets({ inherited, destinations, missing }: SecretsPreview): string[] {
  const line = (label: string, names: string[]) =>
    names.length ? [`  ${label}: ${listed(names, 30)}`] : [];
  return [
    'Secrets:',
    ...line('inherited PodDefaults', inherited.podDefaults),
    ...line('inherited from Secrets', [...inherited.variables, ...inherited.paths]),
    ...line('inherited pull secrets', inherited.pullSecrets),
    ...destinations.flatMap(({ target, offers }) =>
      offers.map(offer => `  ${offer.name}: ${describeOffer(offer, target)}`)
    ),
    ...missing.map(name => `  ${name}: missing`)
  ];
}

function describeOffer({ name, isSent, isAbsent }: SecretOffer, target: string): string {
  const [where, flag] =
    target === 'cluster' ? ['the cluster', '--send'] : [target, '--send-to-burst'];
  if (isAbsent) {
    return `chosen for ${where}, but not here`;
  }
  return isSent ? `sent to ${where} as a Secret` : `not sent to ${where} (${flag} ${name})`;
}
