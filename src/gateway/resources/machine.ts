import type { QuotaRow } from '../../contract/resources';
import type { IHost } from '../host/host';
import { ServerSampler } from '../readings/server';

/** This machine has no quota, so its rows are what it uses of what it has. */
export async function machineRows({ env }: IHost): Promise<QuotaRow[]> {
  const sampler = new ServerSampler({ env, root: process.cwd(), reservedGpus: async () => null });
  const { cpu, memory, disk, gpus } = (await sampler.sample()).usage;
  const shares = [
    ...Object.entries({ cpu, memory, storage: disk }),
    ...gpus.flatMap(({ utilisation, memory: used, memoryTotal }, index) =>
      Object.entries({
        [`gpu${index}`]: { used: utilisation, of: 1 },
        [`gpu${index}.memory`]: { used, of: memoryTotal }
      })
    )
  ];
  return shares.map(([resource, { used, of }]) => ({
    quota: null,
    resource,
    used,
    hard: of,
    scopes: [],
    inert: false
  }));
}
