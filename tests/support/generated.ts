import { type CellSpec, notebook } from './notebooks';
import { Project } from './project';
import { fc } from './properties';

const START = `import operator, os, random
import numpy as np
random.seed(5)
np.random.seed(6)
class Box:
    made = 0
    def __init__(self, item):
        Box.made += 1
        self.item = item
    def __repr__(self):
        return f"Box({self.item})"
a, b, c, d = [0], [1], [2], [3]
m, n = 1, 2
x, y = np.arange(6), np.arange(6)
f = g = lambda: 0
p = q = Box([])`;

const END = `names = [a, b, c, d, p.item, q.item]
print(names, [[one is other for other in names] for one in names], m, n, x, y, f(), g(), Box.made)
print(np.shares_memory(x, y), p is q, os.environ.get("K"), sorted(os.listdir("files")))
print(random.random(), np.random.rand())`;

/** Capitals stand for variables of one kind: lists, numbers, arrays, functions and boxes. */
const KINDS: Record<string, string[]> = {
  L: ['a', 'b', 'c', 'd'],
  N: ['m', 'n'],
  A: ['x', 'y'],
  F: ['f', 'g'],
  B: ['p', 'q'],
  T: ['"files/u"', '"files/v"']
};

/** Some hide what they do from any analysis, so that the runner's own check is tried too. */
const STATEMENTS = [
  '$L = [$N]',
  '$L = $L',
  '$L = list($L)',
  '$L.append($N)',
  '$L.append($L)',
  '$L += [$N]',
  '$L[0] = $N',
  '$L = next((each for each in $L if isinstance(each, list)), $L)',
  'operator.iadd($L, [7])',
  'if $N % 2: $L = [9]',
  'del $L; a, b, c, d = [globals().get(name, [8]) for name in "abcd"]',
  '$N += len($L)',
  '$N = $F() % 100',
  '$N = random.randrange(100)',
  '$N = int(getattr(np.random, "rand" + "int")(100))',
  'random.seed($N)',
  '$N = eval("m + n") % 100',
  'for $N in range($N % 3): pass',
  '$A = $A[::-1]',
  '$A = $A + $N',
  '$A[1] = $N',
  'np.add($A, 1, $A)',
  'def $F(): return $N + len($L)',
  'def $F():\n    global m\n    m += 1\n    return m',
  'def $F(seen=$L):\n    seen.append(0)\n    return len(seen)',
  '$F = $F',
  '$B = Box($L)',
  '$B = $B',
  '$B.item.append($N)',
  '$L = $B.item',
  'os.environ["K"] = str($N)',
  'operator.setitem(getattr(os, "environ"), "K", "hidden")',
  '$N = len(os.environ.get("K", ""))',
  'with open($T, "a") as file: file.write(str($N))',
  'with getattr(__import__("io"), "op" + "en")($T, "w") as file: file.write("w")',
  '$N = len(open($T).read()) if os.path.exists($T) else 0',
  'if os.path.exists("files/u"): os.remove("files/u")',
  'print($L, $N)',
  'print($A, $B, $F())'
];

const statement = fc
  .tuple(fc.constantFrom(...STATEMENTS), fc.array(fc.nat(3), { minLength: 4, maxLength: 4 }))
  .map(([text, choices]) => {
    let nth = 0;
    return text.replace(/\$(\w)/g, (_, kind: string) => {
      return KINDS[kind][choices[nth++] % KINDS[kind].length];
    });
  });

/** The sources of a notebook's steps, and whether its start is left untagged as a prelude. */
export const generatedSteps = fc.record({
  hasPrelude: fc.boolean(),
  steps: fc.array(fc.array(statement, { minLength: 1, maxLength: 4 }), {
    minLength: 3,
    maxLength: 7
  })
});

/** What the steps print under Slipway, and as one script under plain Python. */
export async function runBothWays(hasPrelude: boolean, steps: string[][]) {
  const [shared, rest] = START.split(/(?=^x, y)/m);
  const sources = [[`${rest}\nos.makedirs("files")`], ...steps, [END]];
  const cells: CellSpec[] = sources.flatMap((lines, step) =>
    lines.map((source, nth) => ({ source, tags: nth ? [] : [`step:s${step}`] }))
  );
  const first = { source: shared, tags: hasPrelude ? [] : ['step:start'] };
  const script = [shared, ...sources.flat()].join('\n');
  const [split, whole] = await Promise.all([
    new Project({ 'n.ipynb': notebook([first, ...cells]) }).slipway('run', 'n.ipynb'),
    new Project({ 'n.py': script }).start('python', ['n.py']).done
  ]);
  return { split, whole };
}
