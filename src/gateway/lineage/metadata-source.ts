import type { Direction, Item, Origin } from '../../contract/artifacts';
import { unlessDamaged } from '../../contract/errors';
import { type IForeignRun, isImporter } from '../../core/lineage/foreign-graph';
import { parseId } from '../../core/lineage/ids';
import type { ILink, ILinks } from '../../core/lineage/walk';
import type { IKfpIr } from '../../core/pipelines/api';
import type { IMetadataArtifact, IMetadataContext } from '../../core/pipelines/metadata';
import { leavesOf } from '../../core/pipelines/task-tree';
import { memoizeEach } from '../io/memo';
import type { MetadataStore } from '../metadata/store';
import { type IMetadataRun, type IPort, type IStep, joinWithRecords } from './metadata-run';
import type { RecordedStore } from './recorded-store';
import { type IContent, type IFound, type IListedRun, type ISource, NO_LINKS } from './source';

/** The first runs of an artifact are always looked at, since one of them made it. */
const OLDEST_RUNS = 3;

/** The runs that Pipelines lets this user see. Nothing of any other is shown. */
export interface IVisibleRuns {
  /** Null on a standalone install, which has only one. */
  namespace: string | null;
  list(
    position: string | null
  ): Promise<{ runs: (IForeignRun & { position: string })[]; next: string | null }>;
  find(id: string): Promise<IForeignRun | null>;
  /** Empty where its published version was deleted. */
  ir(id: string): Promise<IKfpIr>;
}

export interface IMetadataAccess {
  metadata: MetadataStore;
  visible: IVisibleRuns;
  content(artifact: IMetadataArtifact): IContent;
}

/**
 * ML Metadata, which knows no users. Every item and link comes out of the whole record of a visible
 * run, and the service is asked about a node only to learn which runs those might be.
 */
export class MetadataSource implements ISource {
  readonly name = 'metadata';

  constructor(
    /** Null where the cluster has no Pipelines. */
    private readonly open: () => Promise<IMetadataAccess | null>,
    private readonly recorded: RecordedStore
  ) {}

  async runs(position: string | null) {
    const { runs = [], next = null } = (await (await this.open())?.visible.list(position)) ?? {};
    const listed = runs.map(({ id, time, position: at }): IListedRun => {
      const items = async () => ((await this.ownRun(id)) ? [] : await this.itemsOfRun(id)) ?? [];
      return { id, time, position: at, items: async () => (await items()).filter(isForeign) };
    });
    return { runs: listed, next };
  }

  async itemsOfRun(id: string): Promise<Item[] | null> {
    const steps = (await this.run(id))?.steps;
    return steps?.toReversed().flatMap(({ item, outputs }) => [item, ...itemsOf(outputs)]) ?? null;
  }

  async find(id: string): Promise<IFound | null> {
    const parsed = parseId(id);
    if (parsed?.is !== 'foreign') {
      return null;
    }
    const home = this.recorded.store;
    if (parsed.node === 'execution') {
      const at = await this.step(parsed.id);
      const origin = async () => this.origin((await this.producer(at!)) ?? at!);
      return at && { item: at.step.item, home, content: async () => null, origin };
    }
    const uses = await this.uses(parsed.id, 0);
    const made = firstMaker(uses.made);
    const [item] = (made ?? uses.read.at(0))?.port.items ?? [];
    const content = async () => (await this.open())!.content((made ?? uses.read[0]).port.artifact);
    const origin = async () => (made ? this.origin(made) : null);
    return item ? { item, home, content, origin } : null;
  }

  async links(item: Item, direction: Direction, most: number): Promise<ILinks> {
    const parsed = parseId(item.id);
    if (parsed?.is === 'foreign' && parsed.node === 'artifact') {
      return direction === 'upstream' ? this.makerOf(parsed.id) : this.readersOf([parsed.id], most);
    }
    const run = parsed?.is === 'foreign' ? item.run!.id : await this.pipelineRunOf(item);
    const at = run ? await this.run(run) : null;
    if (at && item.kind === 'execution') {
      const step = at.steps.find(candidate => candidate.item.id === item.id);
      return { links: step ? await this.around({ ...at, step }, direction) : [], more: false };
    }
    const ports = direction === 'downstream' ? at?.steps.flatMap(({ outputs }) => outputs) : [];
    const twins = (ports ?? []).filter(({ items }) => items.some(({ id }) => id === item.id));
    return this.readersOf(
      twins.map(({ artifact }) => artifact.id),
      most
    );
  }

  private async makerOf(artifact: string): Promise<ILinks> {
    const made = firstMaker((await this.uses(artifact, 0)).made);
    return made ? { links: [{ item: made.step.item }], more: false } : NO_LINKS;
  }

  /** An importer may record a new artifact for an object that has one, so its URI is followed too. */
  private async readersOf(artifacts: string[], most: number): Promise<ILinks> {
    const all = artifacts.map(async id => {
      const own = await this.uses(id, most);
      const maker = firstMaker(own.made);
      const isOriginal = maker && !isImporter(maker.step.record);
      const copies = isOriginal ? await this.sameObject(maker.port.artifact, most) : [];
      const imports = copies.flatMap(({ made }) => made.filter(at => isImporter(at.step.record)));
      return { steps: [...own.read, ...imports], more: [own, ...copies].some(({ more }) => more) };
    });
    const found = await Promise.all(all);
    const links = found.flatMap(({ steps }) => steps.map(({ step }) => ({ item: step.item })));
    return { links, more: found.some(({ more }) => more) };
  }

  private async around(at: IAt, direction: Direction): Promise<ILink[]> {
    const { step } = at;
    const producer = direction === 'upstream' && (await this.producer(at));
    if (producer) {
      return [{ item: producer.step.item, isReuse: true }];
    }
    const passed = (await this.parameterEdges(at.run.id)).flatMap(({ from, to, label }) => {
      const [near, far] = direction === 'upstream' ? [to, from] : [from, to];
      return near === step ? { item: far.item, label } : [];
    });
    const ports = direction === 'downstream' ? step.outputs : await this.inputsOf(step);
    // A cached step gives an earlier run's artifact, which is to be shown as that run's.
    const made = ports.map(
      async port => firstMaker((await this.uses(port.artifact.id, 0)).made)?.port ?? port
    );
    return [...passed, ...itemsOf(await Promise.all(made)).map(item => ({ item }))];
  }

  /** An importer's input is the artifact that first had its URI. */
  private async inputsOf({ record, inputs, outputs }: IStep): Promise<IPort[]> {
    const imported = isImporter(record) ? outputs : [];
    const originals = imported.map(async ({ artifact }) => {
      const made = firstMaker((await this.sameObject(artifact, 0)).flatMap(uses => uses.made));
      return made && !isImporter(made.step.record) ? made.port : [];
    });
    return [...inputs, ...(await Promise.all(originals)).flat()];
  }

  private async origin(at: IAt): Promise<Omit<Origin, 'path'>> {
    const { record, item, inputs } = at.step;
    const leaf = (await this.leaves(at.run.id)).find(
      ({ execution }) => execution?.id === record.id
    );
    const given = record.properties.inputs;
    const values = Object.entries(typeof given === 'object' ? (given ?? {}) : {});
    return {
      execution: item,
      parameters: Object.fromEntries(values.map(([name, value]) => [name, JSON.stringify(value)])),
      image: leaf?.image ?? null,
      inputs: itemsOf(inputs).map(({ name, step, sha256 }) => ({ name, from: step, hash: sha256 })),
      ...{ cells: [], cell: null, python: null, packages: null, git: null, unlistedInputs: 0 }
    };
  }

  /** The execution whose work a cached one took, if its run is visible. */
  private async producer({ step }: IAt): Promise<IAt | null> {
    const id = String(step.record.properties.cached_execution_id);
    return step.record.state === 'CACHED' && /^\d{1,18}$/.test(id) ? this.step(id) : null;
  }

  private async step(execution: string): Promise<IAt | null> {
    const contexts = (await (await this.open())?.metadata.runsOf('Execution', execution)) ?? [];
    for (const run of await this.visibleAmong(contexts)) {
      const step = run.steps.find(({ record }) => record.id === execution);
      if (step) {
        return { ...run, step };
      }
    }
    return null;
  }

  /** Where visible runs made and read an artifact: the oldest runs, and the `most` newest. */
  private async uses(artifact: string, most: number) {
    const contexts = await this.runsOfArtifact(artifact);
    const wanted = contexts.filter((_, at) => at < OLDEST_RUNS || at >= contexts.length - most);
    const runs = await this.visibleAmong(wanted);
    const side = (ports: 'inputs' | 'outputs') =>
      runs.flatMap(run =>
        run.steps.flatMap(step =>
          step[ports].flatMap(port => (port.artifact.id === artifact ? { ...run, step, port } : []))
        )
      );
    return { made: side('outputs'), read: side('inputs'), more: wanted.length < contexts.length };
  }

  private async sameObject({ id, uri }: IMetadataArtifact, most: number) {
    const all = uri ? await (await this.open())!.metadata.artifactsAt(uri) : [];
    const wanted = all.filter((_, at) => at < OLDEST_RUNS || at >= all.length - most);
    return Promise.all(wanted.filter(one => one.id !== id).map(one => this.uses(one.id, most)));
  }

  /** Those of other namespaces are dropped here, so that not even their number shows. */
  private readonly runsOfArtifact = memoizeEach(async id => {
    const access = await this.open();
    const contexts = (await access?.metadata.runsOf('Artifact', id)) ?? [];
    return contexts.filter(context => isIn(context, access!.visible));
  });

  private async visibleAmong(contexts: IMetadataContext[]): Promise<IMetadataRun[]> {
    const runs = await Promise.all(contexts.map(({ name }) => this.run(name)));
    return runs.flatMap(run => run ?? []);
  }

  /** The one door to a run's record. Null unless both Pipelines and that record say it is this user's. */
  private readonly run = memoizeEach(async (id): Promise<IMetadataRun | null> => {
    const access = await this.open();
    const run = await access?.visible.find(id);
    if (!access || !run) {
      return null;
    }
    const context = await access.metadata.runNamed(id);
    if (!context || !isIn(context, access.visible)) {
      return context ? null : { run, steps: [], executions: [] };
    }
    const [metadata, own] = await Promise.all([access.metadata.whole(context.id), this.ownRun(id)]);
    return joinWithRecords(run, metadata, (await this.hasStore()) ? this.recorded : null, own);
  });

  private readonly leaves = memoizeEach(async id => {
    const [ir, run] = await Promise.all([(await this.open())!.visible.ir(id), this.run(id)]);
    return ir.root && run ? leavesOf(ir, run.executions) : [];
  });

  /** A parameter leaves no event, so only the pipeline's text tells of it. */
  private readonly parameterEdges = memoizeEach(async id => {
    const [leaves, run] = await Promise.all([this.leaves(id), this.run(id)]);
    const steps = new Map(run!.steps.map(step => [step.record.id, step]));
    const begun = leaves.flatMap(leaf => {
      const step = steps.get(leaf.execution?.id ?? '');
      return step ? { ...leaf, step, parent: step.record.properties.parent_dag_id } : [];
    });
    const beside = new Map(begun.map(({ parent, key, step }) => [`${parent} ${key}`, step]));
    return begun.flatMap(({ step: to, parent, takes }) =>
      takes.flatMap(({ task, name }) => {
        const from = beside.get(`${parent} ${task}`);
        return from && (isForeign(from.item) || isForeign(to.item))
          ? { from, to, label: name }
          : [];
      })
    );
  });

  /** Slipway's record of a whole run of Pipelines. */
  private readonly ownRun = memoizeEach(async id =>
    (await this.hasStore()) ? unlessDamaged(this.recorded.runOnPipelines(id)) : null
  );

  private async pipelineRunOf({ run }: Item): Promise<string | null> {
    const isHere = run?.place?.kind === 'cluster' && (await this.hasStore());
    return (isHere && (await this.recorded.run(run.id))?.apart.pipelineRun) || null;
  }

  /** Other people's pipelines can be browsed before Slipway has a store. */
  private hasStore(): Promise<boolean> {
    return this.recorded.store().then(Boolean, () => false);
  }
}

type IAt = IMetadataRun & { step: IStep };

/** A cached step or an importer only passes on what another made. */
function firstMaker<At extends IAt>(made: At[]): At | undefined {
  const isOriginal = ({ step: { record } }: At) => record.state !== 'CACHED' && !isImporter(record);
  return made.find(isOriginal) ?? made.at(0);
}

function isIn({ properties }: IMetadataContext, { namespace }: IVisibleRuns): boolean {
  return namespace === null || properties.namespace === namespace;
}

function isForeign({ run }: Item): boolean {
  return run?.isForeign === true;
}

function itemsOf(ports: IPort[]): Item[] {
  return ports.flatMap(({ items }) => items);
}
