import type { SecretsPreview } from '../../contract/secrets';

/** The lines that `plan` prints. */
export function describeSecrets(_: SecretsPreview): string[] {
  return [];
}
