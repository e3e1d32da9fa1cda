import { stringify } from 'yaml';
import { notebook } from '../tests/support/notebooks';
import { PARSERS } from '../tests/support/parsers';
import { node, pipeline } from '../tests/support/pipelines';
import { measureInTurn, quantile, type Side } from './compare';
import { verdict } from './probes';

const ROUNDS = 9;
/** Ten times the input; the rest allows for caches and the garbage collector. */
const LINEAR = 15;

const times = <T>(length: number, make: (at: number) => T) =>
  Array.from({ length }, (_, at) => make(at));
const lines = (make: (at: number) => string) => (count: number) => times(count, make).join('\n');

function cells(count: number): string {
  const tags = (at: number) =>
    at % 10 ? [] : [`step:s${at}`, ...(at ? [`prev:s${at - 10}`] : [])];
  const saved = notebook(times(count, at => ({ source: `x${at} = f(${at})`, tags: tags(at) })));
  const outputs = [{ output_type: 'display_data', data: { 'image/png': 'iVBO'.repeat(2500) } }];
  return JSON.stringify({ ...saved, cells: saved.cells.map(cell => ({ ...cell, outputs })) });
}

function chain(count: number): string {
  const link = (at: number) =>
    node({ id: `${at}`, file: `n${at}.ipynb`, after: at ? [`${at - 1}`] : [] });
  return JSON.stringify(pipeline(times(count, link)));
}

/** The parser, what it counts, a large usual number of those, and how to write them. */
const CASES: [string, string, number, (count: number) => string][] = [
  ["notebooks, with Kale's metadata", 'cells', 500, cells],
  ['Elyra pipelines', 'nodes', 50, chain],
  [
    'profiles',
    'profiles',
    50,
    count => stringify(times(count, at => ({ name: `p${at}`, cpu: 2, memory: '4Gi' })))
  ],
  ['code', 'lines', 5000, lines(at => `value_${at} = os.getenv("NAME_${at}")  # a remark`)],
  ['pip lines', 'lines', 500, lines(at => `%pip install "package-${at}[extra]==1.${at}"`)],
  ['metric lines', 'lines', 10_000, lines(at => `step ${at} loss: 0.${at} accuracy: 0.9`)]
];

/** Processor time for one call, which other work on the machine changes little. */
function onProcessor(calls: number, work: () => unknown): Side {
  return async () => {
    const before = process.cpuUsage();
    times(calls, () => void work());
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / calls;
  };
}

void (async () => {
  console.log(`\nTen times the input (median processor time; target: at most ${LINEAR} times)`);
  for (const [name, unit, count, write] of CASES) {
    const [usual, large] = [write(count), write(10 * count)];
    const measured = await measureInTurn(ROUNDS, {
      usual: onProcessor(10, () => PARSERS[name].read(usual)),
      large: onProcessor(1, () => PARSERS[name].read(large))
    });
    const [small, big] = [measured.usual, measured.large].map(all => quantile(all, 0.5));
    console.log(
      `  ${name}: ${count} ${unit} ${small.toFixed(1)} ms, ${10 * count} ${big.toFixed(1)} ms; ${(big / small).toFixed(1)} times, ${verdict(big / small <= LINEAR)}`
    );
  }
})();
