/** What must hold of the runs of lineage_pipelines.py, on a real Pipelines and in its recording alike. */

import { expect } from 'vitest';
import { type Item, ItemFilter } from '../../src/contract/artifacts';
import { WHOLE } from '../../src/core/lineage/walk';
import { listItems } from '../../src/gateway/artifacts/list';
import type { Library } from '../../src/gateway/lineage/library';
import { edgesOf } from './graphs';

/** The ids of runs in Pipelines. */
export interface IScene {
  /** A source, Slipway's component and a scorer. */
  make: string;
  /** The same again, with the source from the cache. */
  again: string;
  /** Imports the source's data by its URI. */
  take: string;
  /** The same, in another namespace. */
  other: string;
}

export class Scenes {
  constructor(
    readonly runs: IScene,
    readonly open: () => Library
  ) {}

  /** Such as `make:data`, or `slipway:model` for what Slipway's records know. */
  readonly nameOf = ({ run, name }: Item): string => {
    const [scene] = Object.entries(this.runs).find(([, id]) => id === run?.id) ?? [];
    return `${run?.isForeign ? (scene ?? 'unknown') : 'slipway'}:${name.replace(/^fit-\w{8}\./, 'executed.')}`;
  };

  async listed(filter: object, limit = 100): Promise<Item[]> {
    const { items, problems } = await listItems(this.open(), {
      ...ItemFilter.parse(filter),
      limit
    });
    expect(problems).toEqual([]);
    return items;
  }

  async item(run: keyof IScene, name: string): Promise<Item> {
    const found = (await this.listed({ run: this.runs[run] })).find(one => one.name === name);
    expect(found, `${run}:${name}`).toBeDefined();
    return found!;
  }

  async edges({ id }: Item): Promise<string[]> {
    const graph = await this.open().lineage(id, WHOLE);
    expect([graph.problems, graph.nodes.flatMap(({ problem }) => problem ?? [])]).toEqual([[], []]);
    return edgesOf(graph, this.nameOf);
  }

  async expectLists(): Promise<void> {
    const made = await this.listed({ run: this.runs.make });
    expect(made.map(one => `${this.nameOf(one)} ${one.kind}`).sort()).toEqual([
      'make:curve metrics',
      'make:data dataset',
      'make:report file',
      'make:scores metrics',
      'slipway:executed.ipynb notebook',
      'slipway:model model'
    ]);
    expect(made.find(({ name }) => name === 'scores')!.metrics).toEqual({ accuracy: 0.9 });
    const steps = await this.listed({ run: this.runs.again, kind: 'execution' });
    expect(steps.map(({ name, state }) => `${name} ${state}`)).toEqual([
      'score succeeded',
      'fit succeeded',
      'source reused'
    ]);

    const models = await this.listed({ kind: 'model' }, 20);
    const model = await this.item('make', 'model');
    expect(
      models.filter(({ sha256, run }) => sha256 === model.sha256 && run!.id === model.run!.id)
    ).toHaveLength(1);
    expect(models.filter(({ run }) => Object.values(this.runs).includes(run!.id))).toEqual([]);
  }

  async expectLineage(): Promise<void> {
    expect(await this.edges(await this.item('make', 'scores'))).toEqual([
      'make:data > slipway:fit',
      'make:score > make:scores',
      'make:source =rows> make:score',
      'make:source > make:data',
      'slipway:fit > slipway:model',
      'slipway:model > make:score'
    ]);
    expect(await this.edges(await this.item('again', 'scores'))).toEqual([
      'again:score > again:scores',
      'again:source =rows> again:score',
      'make:data > slipway:fit',
      'make:source =reused> again:source',
      'make:source > make:data',
      'slipway:fit > slipway:model',
      'slipway:model > again:score'
    ]);
    expect(await this.edges(await this.item('make', 'model'))).toEqual([
      'make:data > slipway:fit',
      'make:score > make:curve',
      'make:score > make:report',
      'make:score > make:scores',
      'make:source > make:data',
      'slipway:fit > slipway:model',
      'slipway:model > make:score'
    ]);
    expect(await this.edges(await this.item('take', 'copied'))).toEqual([
      'make:data > take:importer',
      'make:source > make:data',
      'take:copy > take:copied',
      'take:data > take:copy',
      'take:importer > take:data'
    ]);
    const origin = await (await this.open().find((await this.item('again', 'data')).id)).origin();
    expect(origin).toMatchObject({
      execution: { name: 'source', run: { id: this.runs.make } },
      parameters: { salt: expect.stringMatching(/^"\w+"$/) },
      image: expect.stringContaining('python')
    });
  }

  /** `hidden` are the ids that the other namespace's own user is given. */
  async expectTenancy(hidden: string[]): Promise<void> {
    const fromData = await this.edges(await this.item('make', 'data'));
    expect(fromData).toContain('take:copy > take:copied');
    expect(fromData.filter(edge => /other:|unknown:/.test(edge))).toEqual([]);
    for (const kind of [undefined, 'execution']) {
      const items = await this.listed({ kind });
      expect(
        items.filter(({ id, run }) => hidden.includes(id) || run!.id === this.runs.other)
      ).toEqual([]);
    }
    expect(hidden.length).toBeGreaterThan(3);
    for (const id of hidden) {
      await expect(this.open().find(id)).rejects.toThrow(`There is no artifact ${id}`);
    }
    await expect(this.listed({ run: this.runs.other })).rejects.toThrow('There is no run');
  }
}
