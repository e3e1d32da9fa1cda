import { expect } from '@playwright/test';
import { notebook } from '../tests/support/notebooks';
import { Cells } from './cells';
import { test } from './clusters';

/** The kernel has Python 3.11, and the target's image 3.12. */
const DOCUMENT = notebook([
  `import collections, dataclasses, socket
@dataclasses.dataclass
class Line:
    slope: float = 0.0
    def __call__(self, x): return self.slope * x
Point = collections.namedtuple("Point", "x y")
def step(model, point): model.slope += 0.1 * (point.y - model(point.x)) * point.x
points, model, epochs = [Point(1, 3), Point(2, 6)], Line(), 0
models, here = [model], socket.gethostname()`,
  `for epochs in range(1, 51):
    for point in points: step(model, point)
print("trained", epochs, "epochs")`,
  `def predict(x): return round(model(x))
there = socket.gethostname()
open("slope.txt", "w").write(f"{model.slope:.1f}")
model.slope > 2`,
  'print(predict(10), epochs, there != here, models[0] is model, type(model) is Line)'
]);

test('selected cells burst, and the next cell uses what they trained', async ({
  start,
  clusters: { profile, remote }
}) => {
  profile.apply(remote.secret('gpu-farm'));
  const project = profile.project({ 'n.ipynb': DOCUMENT });
  const lab = await start(project, 'n.ipynb');
  const cells = new Cells(lab);
  await lab.connect(profile.name);
  await cells.run(0);

  await cells.send(1, 2, 'gpu-farm');
  await expect(cells.strip(1)).toContainText('on gpu-farm');
  await expect(cells.output(1)).toContainText('trained 50 epochs', { timeout: 120_000 });
  await expect(cells.output(2)).toContainText('True');

  await expect(cells.strip(2)).toContainText(
    'Now in the kernel: epochs, model, point, predict, there'
  );
  await cells.run(3);
  await expect(cells.output(3)).toHaveText(/^30 50 True True True\s*$/);
  expect(project.read('slope.txt')).toBe('3.0');
  await expect.poll(() => remote.leftovers()).toEqual([]);
});
