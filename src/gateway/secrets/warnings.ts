import type { SecretOffer, SecretsPreview } from '../../contract/secrets';
import { listed } from '../../core/format';

const TICK = 'tick it under Secrets in the Pipeline panel';

export function secretWarnings({ destinations, missing }: SecretsPreview): string[] {
  const about = (names: string[], say: (list: string, first: string) => string) =>
    names.length ? [say(listed(names, 10), names[0])] : [];
  return [
    ...destinations.flatMap(({ target, offers }) => {
      const names = (test: (offer: SecretOffer) => boolean) =>
        offers.filter(test).map(({ name }) => name);
      const [where, flag] =
        target === 'cluster' ? ['the cluster', '--send'] : [`"${target}"`, '--send-to-burst'];
      return [
        ...about(
          names(({ isSent, isUsed }) => isSent === null && isUsed),
          (list, first) =>
            `Not sent to ${where} without your consent: ${list}. To send one as a Secret, ${TICK}, or pass ${flag} ${first}.`
        ),
        ...about(
          names(({ isAbsent }) => isAbsent),
          list =>
            `Chosen for ${where}, but not here to be sent: ${list}. Set it again, or un${TICK}.`
        )
      ];
    }),
    ...about(
      missing,
      list =>
        `The code reads variables that nothing sets: ${list}. Set each in the kernel or where Jupyter starts, or under Compute.`
    )
  ];
}
