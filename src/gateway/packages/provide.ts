import type { PackagesPreview } from '../../contract/packages';
import type { Step } from '../../contract/plan';
import type { ICollected } from '../bundle/collect';
import type { IProvision, ISituation } from '../planning/provision';

export async function surveyPackages(_: ISituation) {
  return {
    importPaths: [] as string[],
    provide: async (steps: Step[], __: ICollected): Promise<IProvision<PackagesPreview>> => ({
      steps,
      warnings: [],
      shown: null
    })
  };
}
