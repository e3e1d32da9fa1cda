import type { Item, Origin } from '../../contract/artifacts';
import { cellThatMade } from '../../core/lineage/maker';
import type { IWork } from './recorded-store';

const MOST_INPUTS = 200;

export async function originOf(work: IWork, made: Item): Promise<Omit<Origin, 'path'>> {
  const { run, records } = work;
  const { step, launch, start } = records;
  const { plan, record } = run.stored;
  const [all, { inputs, own }] = await Promise.all([run.cells(), run.inputs(records)]);
  const ownCells = all.filter(({ index }) => step.cells.includes(index));
  const data = inputs.filter(({ kind }) => kind !== 'parameter');
  const isInPod = record.place.kind === 'cluster' || Boolean(launch?.burst);
  const defaults = Object.fromEntries(plan.parameters.map(one => [one.name, one.default]));
  return {
    execution: run.execution(records),
    cells: all.filter(cell => cell.step === null || ownCells.includes(cell)),
    cell: cellThatMade(made, ownCells)?.index ?? null,
    parameters: { ...defaults, ...record.parameters },
    image: (isInPod && (launch?.burst ?? step).compute.image) || null,
    python: start?.python ?? null,
    packages: own?.packages ?? null,
    git: plan.git ?? null,
    inputs: data.slice(0, MOST_INPUTS).map(({ kind, name, from }) => {
      const version = own?.reads[`${kind === 'file' ? 'file' : 'name'}:${name}`];
      return { name, from, hash: /^[0-9a-f]{32,64}/.exec(version ?? '')?.[0] ?? null };
    }),
    unlistedInputs: Math.max(0, data.length - MOST_INPUTS)
  };
}
