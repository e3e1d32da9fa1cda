import type { Facts } from '../../contract/facts';
import type { Mention } from './mentions';

const READ_BY_LIBRARY = new Map([
  ['dotenv', ['.env']],
  ['decouple', ['.env', 'settings.ini']],
  ['matplotlib', ['matplotlibrc']],
  ['seaborn', ['matplotlibrc']]
]);
const READ_BY_PROGRAM = new Map([
  ['make', ['Makefile', 'makefile']],
  ['pytest', ['conftest.py', 'pytest.ini', 'tests']]
]);

/** Files that a library or program reads from the working folder without being told to. */
export function impliedMentions({ imports, paths }: Facts): Mention[] {
  return [
    ...imports.flatMap(({ module }) => READ_BY_LIBRARY.get(module.split('.')[0]) ?? []),
    ...paths.flatMap(({ text }) => READ_BY_PROGRAM.get(text) ?? [])
  ].map(text => ({ text, use: 'named' }));
}

/** Files without which this one is incomplete: a shapefile's parts, a database's newest rows. */
export function companionsOf(file: string): string[] {
  if (file.endsWith('.shp')) {
    return ['shx', 'dbf', 'prj', 'cpg'].map(part => file.slice(0, -'shp'.length) + part);
  }
  return /\.(db|sqlite)\d?$|\.duckdb$/.test(file) ? [`${file}-wal`, `${file}.wal`] : [];
}
