import type { Step } from '../../contract/plan';
import type { SecretsPreview } from '../../contract/secrets';
import type { ICollected } from '../bundle/collect';
import type { IProvision, ISituation } from '../planning/provision';

export async function provideSecrets(
  _: ISituation,
  steps: Step[],
  __: ICollected
): Promise<IProvision<SecretsPreview>> {
  return { steps, warnings: [], shown: null };
}
