import type { Facts } from '../../contract/facts';
import { type ILibrary, LIBRARIES } from './libraries';
import { isVariableName } from './names';

const QUOTED = /["'](\w+)["']/g;
const EXPANDED = /\$\{?(?:oc\.env:|env:)?([A-Za-z_]\w*)|^[ \t]*%env +(\w+)[ \t]*$/gm;
const REQUIRED = /\benviron\[\s*["'](\w+)["']\s*\](?!\s*=[^=])/g;
const GUARDED =
  /["'](\w+)["']\s+(?:not\s+)?in\s+[\w.]*environ|(?:getenv|environ\.get)\(\s*["'](\w+)/g;
const ASSIGNED =
  /\benviron\[\s*["'](\w+)["']\s*\]\s*=(?!=)|\bputenv\(\s*["'](\w+)|^[ \t]*%(?:set_)?env +(\w+)[ =]+\S/gm;
const DEFAULTED = /\benviron\.setdefault\(\s*["'](\w+)/g;
const SETS_UNNAMED = /\benviron(\.update\(|\s*\|=|\[[^"'\]]+\]\s*=[^=])/;
const COMMENT = /^[ \t]*#.*$/gm;
/** Their settings classes read a variable for each field. */
const READ_FIELDS = ['pydantic_settings', 'environs'];

/** What a run's code says of the environment. */
export interface IReading {
  /** Every word that may name a variable. */
  named: Set<string>;
  /** Those whose absence raises an error, as far as can be seen. */
  required: string[];
  assigned: Set<string>;
  libraries: ILibrary[];
}

/** `sources` are the cells and the bundle's shell scripts and settings. `facts` cover its modules too. */
export function readCode(sources: string[], facts: Facts[]): IReading {
  const code = sources.join('\n').replace(COMMENT, '');
  const texts = new Set(facts.flatMap(({ paths }) => paths.map(({ text }) => text)));
  const modules = new Set(
    facts
      .flatMap(({ imports }) => imports.filter(({ level }) => level === 0))
      .flatMap(({ module, names }) => [module, ...names.map(name => `${module}.${name}`)])
      .flatMap(module => [1, 2].map(parts => module.split('.', parts).join('.')))
  );
  const shellWords = new Set(
    [...code.matchAll(/^[ \t]*!.*|^%%(?:ba)?sh\b[^]*/gm)].flatMap(([line]) =>
      line.split(/[\s!;|&]+/)
    )
  );
  const addresses = [...texts].filter(text => text.includes('://'));
  const fields = READ_FIELDS.some(module => modules.has(module))
    ? [...captured(code, /^[ \t]+(\w+)\s*:/gm)].map(field => field.toUpperCase())
    : [];
  const assigned = captured(code, ASSIGNED);
  const optional = new Set([...assigned, ...captured(code, GUARDED), ...captured(code, DEFAULTED)]);
  return {
    named: new Set([
      ...[...texts].filter(isVariableName),
      ...captured(code, QUOTED),
      ...captured([code, ...texts].join('\n'), EXPANDED),
      ...fields
    ]),
    required: SETS_UNNAMED.test(code)
      ? []
      : [...captured(code, REQUIRED)].filter(name => !optional.has(name)),
    assigned,
    libraries: LIBRARIES.filter(
      ({ signs, schemes = [] }) =>
        signs.some(sign => modules.has(sign) || shellWords.has(sign)) ||
        schemes.some(scheme => addresses.some(address => address.startsWith(scheme)))
    )
  };
}

export function assignedIn(code: string): Set<string> {
  return captured(code, ASSIGNED);
}

/** The variables that a `.env` file sets. */
export function definedIn(text: string): Set<string> {
  return captured(text, /^[ \t]*(?:export[ \t]+)?(\w+)\s*=/gm);
}

function captured(text: string, pattern: RegExp): Set<string> {
  // One at a time: keeping all matches costs the garbage collector more than finding them.
  const found = new Set<string>();
  for (const match of text.matchAll(pattern)) {
    found.add(match.find((group, at) => at && group)!);
  }
  return found;
}
