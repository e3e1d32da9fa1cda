import type { Effects, Trait } from '../../contract/flow';
import type { Parameter } from '../../contract/plan';
import { isSelfContained } from '../graph/packages';
import { PRELUDE } from '../graph/tracer';
import { FileTrail, type IFileNeeds } from './file-trail';
import { type IOrigin, type IRepeatable, Origins } from './origins';
import { codePoints, type IStatement } from './statements';

/** As `@show.register` does, which makes the definition a part of `show`. */
const REGISTERS = /^@(\w+)\./gm;

/** What a step must be given to run without the steps before it. */
export interface INeeds extends IFileNeeds {
  /** Imports, definitions, parameters and settings of earlier steps. */
  code: Set<IRepeatable>;
  values: Map<string, IOrigin>;
  /** Names that repeated code would not give as Run All has them, each with the step at fault. */
  stale: Map<string, number>;
  /** Earlier statements whose settings cannot be repeated apart from their work. */
  lostSettings: IStatement[];
  traits: Set<Trait>;
  /** What it may change in place. */
  changes: Set<string>;
  /** Whether an earlier step drew random numbers after the last seed. */
  isRandomAdvanced: boolean;
}

export interface ITrail {
  prelude: IStatement[];
  /** `variables` is what the graph says that the step binds or changes. */
  steps: { statements: IStatement[]; variables: string[] }[];
  parameters: Parameter[];
  bundled: Set<string>;
}

/** The graph says which steps depend on which. This says, statement by statement, on what. */
export function findNeeds(trail: ITrail): INeeds[] {
  const finder = new NeedsFinder(trail);
  finder.followStep(PRELUDE, trail.prelude, []);
  return trail.steps.map(({ statements, variables }, step) =>
    finder.followStep(step, statements, variables)
  );
}

export function holdsPlace({ cell, start, text }: IStatement, place: Parameter['places'][0]) {
  return place.cell === cell && place.start >= start && place.end <= start + codePoints(text);
}

class NeedsFinder {
  private readonly origins = new Origins();
  private readonly files: FileTrail;
  private readonly everRead: Set<string>;
  private readonly settings: IRepeatable[] = [];
  private readonly seeds: IRepeatable[] = [];
  private readonly lostSettings: IStatement[] = [];
  private random: 'unseeded' | 'seeded' | 'advanced' = 'unseeded';
  private order = 0;
  private step = PRELUDE;
  private needs!: INeeds;

  constructor(private readonly trail: ITrail) {
    this.files = new FileTrail(trail.bundled);
    const flows = trail.steps.flatMap(step => step.statements.map(({ facts }) => facts.flow));
    this.everRead = new Set(
      flows.flatMap(flow => [flow.own?.reads ?? [], flow.deferred ?? []].flat())
    );
  }

  followStep(step: number, statements: IStatement[], variables: string[]): INeeds {
    const seeds = [...this.seeds];
    this.step = step;
    this.needs = {
      code: new Set(),
      values: new Map(),
      stale: new Map(),
      lostSettings: [...this.lostSettings],
      traits: new Set(),
      changes: new Set(),
      isRandomAdvanced: false,
      files: [],
      folders: new Set(),
      doubtful: []
    };
    for (const setting of this.settings) {
      this.repeat(setting);
      this.takeDeferred(setting);
    }
    const before = this.random;
    let hasSeeded = false;
    for (const statement of statements) {
      const traits = this.follow(statement);
      hasSeeded ||= traits.has('seeds');
      if (traits.has('draws') && !hasSeeded) {
        seeds.forEach(seed => (this.repeat(seed), this.takeDeferred(seed)));
        this.needs.isRandomAdvanced = before === 'advanced';
      }
    }
    for (const name of variables.filter(one => this.origins.get(one)?.step !== step)) {
      this.take(name, this.origins.get(name));
      this.origins.setValue(name, step);
    }
    return this.needs;
  }

  private follow(statement: IStatement): Set<Trait> {
    const { origins, step, needs } = this;
    const { own = {}, deferred = [], definitions = {}, modules = {} } = statement.facts.flow;
    const { reads = [], mentions = [], drops = [], rebinds = [] } = own;
    const isDefinition =
      step === PRELUDE ||
      this.trail.parameters.some(({ places }) => places.some(at => holdsPlace(statement, at))) ||
      (rebinds.length > 0 &&
        rebinds.every(name => Object.hasOwn(definitions, name) || Object.hasOwn(modules, name)));
    const direct = [...reads, ...mentions, ...drops];
    // A definition's body runs when its name is used, unless a decorator may keep it elsewhere.
    const runsBodies = !isDefinition || own.traits?.includes('unrepeatable');
    const { names, bodies } = origins.reach(runsBodies ? [...direct, ...deferred] : direct);
    names.forEach(name => this.take(name, origins.get(name)));

    const effects = isDefinition ? [own] : [own, ...bodies];
    const traits = new Set(effects.flatMap(each => each.traits ?? []));
    traits.forEach(trait => needs.traits.add(trait));
    if (traits.has('readsDefinitions')) {
      origins.reach(origins.classes()).names.forEach(name => this.take(name, origins.get(name)));
    }
    const sees = new Map(direct.flatMap(name => entryOf(name, origins.get(name))));
    const repeatable = { statement, step, order: (this.order += 1), sees };
    const isSetting = this.noteSettings(repeatable, effects, traits);
    // An install's shell line could touch any file, but it is repeated instead.
    this.files.follow(
      statement.facts,
      isSetting ? [{ imports: own.imports }] : effects,
      step,
      needs
    );
    if (isDefinition) {
      rebinds.forEach(name => origins.define(name, repeatable));
      for (const [, name] of statement.text.matchAll(REGISTERS)) {
        const { code = [], isModule } = origins.get(name) ?? {};
        if (code.length && !isModule && !rebinds.includes(name)) {
          origins.amend(name, { code: [...code, repeatable] });
        }
      }
    } else {
      this.noteValues(repeatable, effects);
    }
    statement.facts.flow.deletes?.forEach(name => origins.forget(name));
    return traits;
  }

  private noteValues(repeatable: IRepeatable, effects: Effects[]): void {
    const { origins, step } = this;
    const { statement } = repeatable;
    const { own = {}, binds = [], models = [] } = statement.facts.flow;
    const changed = [...effects.flatMap(each => each.changes ?? []), ...models];
    effects.forEach(({ invokes = [] }) => invokes.forEach(name => this.needs.changes.add(name)));
    for (const name of new Set(changed)) {
      const origin = origins.get(name);
      const isCode = origin?.code.some(code => code.statement.facts.flow.definitions?.[name]);
      this.needs.changes.add(name);
      if (origin && isCode) {
        const isPlain = !own.rebinds && !own.traits?.includes('unrepeatable');
        origins.amend(name, isPlain ? { code: [...origin.code, repeatable] } : { changedIn: step });
      } else if (origin && !origin.isModule) {
        origins.setValue(name, step, statement);
      }
    }
    for (const name of new Set(effects.flatMap(each => each.rebinds ?? []))) {
      if (!binds.includes(name)) {
        // It may keep its earlier value.
        this.take(name, origins.get(name));
      }
      origins.setValue(name, step, statement);
    }
  }

  /** Returns whether later steps will repeat it for what it does to the process. */
  private noteSettings(repeatable: IRepeatable, effects: Effects[], traits: Set<Trait>): boolean {
    const { statement } = repeatable;
    const { modules = {}, definitions = {} } = statement.facts.flow;
    const all = (field: 'changes' | 'invokes' | 'rebinds' | 'writesFiles') =>
      effects.flatMap(each => each[field] ?? []);
    const isModule = (name: string) => this.origins.get(name)?.isModule;
    const configures =
      traits.has('configures') ||
      traits.has('bindsAny') ||
      all('changes').some(isModule) ||
      Object.entries(modules).some(
        ([name, module]) =>
          !this.everRead.has(name) &&
          (!isSelfContained(module) || /\.experimental\.|^__future__/.test(module))
      );
    if (traits.has('draws') && (traits.has('seeds') || this.random === 'seeded')) {
      this.random = 'advanced';
    } else if (traits.has('seeds')) {
      this.random = 'seeded';
    }
    if (this.step === PRELUDE || !(configures || traits.has('seeds'))) {
      return false;
    }
    const isAlone =
      !traits.has('draws') &&
      (/^[!%]/.test(statement.text) || all('writesFiles').length === 0) &&
      all('rebinds').every(name => Object.hasOwn({ ...modules, ...definitions }, name)) &&
      [...all('changes'), ...all('invokes')].every(
        name => this.origins.get(name)?.code.length !== 0
      );
    if (isAlone) {
      (configures ? this.settings : this.seeds).push(repeatable);
    } else if (configures) {
      this.lostSettings.push(statement);
    } else {
      this.random = 'advanced';
    }
    return isAlone;
  }

  private take(name: string, origin: IOrigin | undefined): void {
    const { values, stale } = this.needs;
    if (origin?.changedIn !== undefined && origin.changedIn < this.step) {
      stale.set(name, origin.changedIn);
    }
    origin?.code.forEach(code => this.repeat(code));
    if (origin && !origin.code.length && origin.step < this.step) {
      const other = values.get(name) ?? origin;
      values.set(name, other.step > origin.step ? other : origin);
      if (other.step !== origin.step) {
        stale.set(name, Math.max(other.step, origin.step));
      }
    }
  }

  private repeat(code: IRepeatable): void {
    if (code.step !== PRELUDE && code.step < this.step && !this.needs.code.has(code)) {
      const { facts } = code.statement;
      this.needs.code.add(code);
      // What it imports may be a file that a step wrote.
      this.files.follow(facts, [{ imports: facts.flow.own?.imports }], this.step, this.needs);
      code.sees.forEach((origin, name) => this.take(name, origin));
    }
  }

  /** A setting may call a function of the notebook's, which has needs of its own. */
  private takeDeferred({ sees }: IRepeatable): void {
    const called = [...sees].flatMap(([name, { code }]) => (code.length ? name : []));
    this.origins.reach(called).names.forEach(name => this.take(name, this.origins.get(name)));
  }
}

function entryOf<T>(name: string, value: T | undefined): [string, T][] {
  return value === undefined ? [] : [[name, value]];
}
