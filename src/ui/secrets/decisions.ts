import { Model } from '../common/model';
import type { Workbench } from '../shell/workbench';

/** Consent is not in the document, so this tells the panels that their plans are out of date. */
export const decisions = new Model({ count: 0 });

export async function decideSecrets(
  { client }: Workbench,
  path: string,
  target: string,
  choices: Record<string, boolean>
): Promise<void> {
  await client.call('decideSecrets', { path, target, choices });
  decisions.update({ count: decisions.state.count + 1 });
}
