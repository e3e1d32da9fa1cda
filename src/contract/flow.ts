import * as z from 'zod';

const Names = z.array(z.string()).optional();
const byName = <S extends z.ZodType>(value: S) => z.record(z.string(), value).optional();

export const Trait = z.enum([
  /** It can reach any name, as `eval` and `globals()` can. */
  'readsAll',
  /** It can bind names that it does not spell, as `import *` can. */
  'bindsAny',
  /** It can reach any function or class, as unpickling can. */
  'readsDefinitions',
  /** It reads IPython's `_`, `Out` or the like. */
  'readsHistory',
  /** It changes the process for all later code: an option, the environment, the folder. */
  'configures',
  /** It deals with something that the runner cannot watch, such as a database or a program. */
  'outside',
  'seeds',
  'draws',
  'prints',
  'yields',
  'changesArguments',
  'changesSelf',
  /** Running it twice may differ from running it once. */
  'unrepeatable'
]);
export type Trait = z.infer<typeof Trait>;

/** What code does when it runs. An absent list is empty. */
export const Effects = z.object({
  /** Globals that it may read before it has bound them. */
  reads: Names,
  /** Words in its strings and magics that may be such globals. */
  mentions: Names,
  /** Globals that it deletes without having bound them. */
  drops: Names,
  /** Globals that it may bind or delete. */
  rebinds: Names,
  /** Globals whose values it changes in place. */
  changes: Names,
  /** Globals on which it calls a method that is not known to be harmless. */
  invokes: Names,
  /** A callee's name and an argument's, with a space between. */
  passes: Names,
  /** Top-level packages. */
  imports: Names,
  /** Spelled as in `Facts.paths`. */
  readsFiles: Names,
  writesFiles: Names,
  traits: z.array(Trait).optional()
});
export type Effects = z.infer<typeof Effects>;

/** How one cell uses the notebook's names. */
export const Flow = z.object({
  own: Effects.optional(),
  /** What the bodies of its functions and classes do when they are called. */
  definitions: byName(Effects),
  /** Globals that those bodies, and its lambdas, may read. */
  deferred: Names,
  /** Globals that it binds on every path. */
  binds: Names,
  deletes: Names,
  /** Packages that it adds to, as `import xml.dom` does. */
  extends: Names,
  /** For a name, the others whose values may be part of its own. */
  holds: byName(z.array(z.string())),
  /** For an imported name, what it stands for. */
  modules: byName(z.string()),
  /** Dotted paths that it assigns to or into, which may lie in a library. */
  patches: Names,
  /** Names that it fits as models. */
  models: Names,
  /** For a name whose value rarely leaves its process, what that value is. */
  fragile: byName(z.string()),
  /** For a name that must exist and is no builtin, where it is first read. */
  lines: byName(z.int())
});
export type Flow = z.infer<typeof Flow>;
