import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { readHost } from '../src/gateway/host/read';
import { Planner } from '../src/gateway/planning/planner';
import { type CellSpec, notebook } from '../tests/support/notebooks';
import { Project, VENV } from '../tests/support/project';
import { type Side, timed } from './compare';

const COLD_MS = 1000;
/** Of the 100 ms in which the graph must follow an edit. */
const WARM_MS = 30;
/** Ten times the cells may take this many times as long. */
const LINEAR = 10;

const OPENING: CellSpec[] = [
  {
    tags: ['imports'],
    source:
      'import json\nfrom pathlib import Path\nimport matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\nfrom sklearn.linear_model import Ridge\nfrom helpers import tidy\n%matplotlib inline'
  },
  { tags: ['parameters'], source: 'alpha = 0.5\nfolder = "data"' }
];

/** Ten code cells of an analysis, no two alike. Three in four build on the section before. */
function section(n: number): CellSpec[] {
  const earlier = n % 4 ? `.merge(summary_${n - 1}, on="region", how="left")` : '';
  return [
    {
      tags: [`step:load_${n}`],
      source: `raw_${n} = pd.read_csv(f"{folder}/part_${n % 50}.csv", parse_dates=["day"])\nraw_${n}.head()`
    },
    `df = tidy(raw_${n})${earlier}\ndf["ratio_${n}"] = df["sales"] / df["visits"].clip(lower=1)\ndf = df.dropna(subset=["ratio_${n}", "region"])`,
    `def scale_${n}(values, low=0.0, high=1.0):\n    """Map values onto a range."""\n    span = values.max() - values.min()\n    return low + (high - low) * (values - values.min()) / span`,
    `for column in ["sales", "visits"]:\n    df[f"{column}_scaled"] = scale_${n}(df[column])\nprint(f"Section ${n} has {len(df)} rows")`,
    `summary_${n} = df.groupby("region").agg(mean_${n}=("ratio_${n}", "mean")).reset_index()`,
    {
      tags: [`step:fit_${n}`],
      source: `X = df[["sales_scaled", "visits_scaled"]].to_numpy()\ny = np.log1p(df["ratio_${n}"])`
    },
    `%time model_${n} = Ridge(alpha=alpha).fit(X, y)`,
    `scores = {"r2": model_${n}.score(X, y), "rows": len(X)}\nbest = [name for name, value in scores.items() if value > 0.5]`,
    `fig, ax = plt.subplots(figsize=(6, 4))\nax.scatter(y, model_${n}.predict(X), s=4)\nax.set_title("Fit of section ${n}")\nfig.savefig("figures/fit_${n}.png")`,
    `Path("results").mkdir(exist_ok=True)\nwith open("results/scores_${n}.json", "w") as out:\n    json.dump(scores, out)`
  ];
}

function analysis(cells: number) {
  const sections = Array.from({ length: cells / 10 }, (_, n) => section(n));
  return notebook([...OPENING, ...sections.flat()].slice(0, cells));
}

const project = new Project({
  '1000.ipynb': analysis(1000),
  '10000.ipynb': analysis(10_000),
  'helpers.py': 'def tidy(frame):\n    return frame.drop_duplicates()\n',
  ...Object.fromEntries(
    Array.from({ length: 50 }, (_, n) => [`data/part_${n}.csv`, 'day,region,sales,visits\n'])
  )
});

/** Prints and returns the median, after one round to warm up. */
async function measure(
  title: string,
  rounds: number,
  targetMs: number,
  side: Side
): Promise<number> {
  await side();
  const times: number[] = [];
  while (times.length < rounds) {
    times.push(await side());
  }
  times.sort((a, b) => a - b);
  const [low, median, high] = [0.25, 0.5, 0.75].map(share =>
    Math.round(times[Math.round((rounds - 1) * share)])
  );
  const verdict = `target ${targetMs} ms, ${median <= targetMs ? 'met' : 'MISSED'}`;
  console.log(`  ${title.padEnd(36)}${`${median} ms (${low} to ${high})`.padEnd(28)}${verdict}`);
  return median;
}

async function cold(split: string): Promise<void> {
  const plan = (cells: number) =>
    timed(() => project.output('plan', `${cells}.ipynb`, '--split', split, '--json'));
  const small = await measure(`1,000 cells, --split ${split}`, 9, COLD_MS, plan(1000));
  await measure(`10,000 cells, --split ${split}`, 3, LINEAR * small, plan(10_000));
}

async function warm(): Promise<void> {
  const ask =
    'from jupyterlab_slipway.launch import gateway_environment as e; print(e()["SLIPWAY_HOST"])';
  const options = { cwd: project.folder, env: project.env, encoding: 'utf8' } as const;
  process.env.SLIPWAY_HOST = execFileSync(path.join(VENV, 'bin', 'python'), ['-c', ask], options);
  const planner = new Planner(readHost());
  const document = analysis(1000);
  const request = {
    file: path.join(project.folder, '1000.ipynb'),
    root: project.folder,
    split: 'tags'
  } as const;
  let edits = 0;
  const outline = timed(() => {
    edits += 1;
    document.cells[(edits * 37) % 1000].source += `\nedited_${edits} = len(folder)`;
    return planner.outline({ ...request, notebook: document });
  });
  await measure('1,000 cells, one of them edited', 41, WARM_MS, outline);
  planner.dispose();
}

void (async () => {
  console.log('\njupyter slipway plan, whole command (median and quartiles)');
  await cold('tags');
  await cold('cells');
  console.log('The outline in a running gateway');
  await warm();
})();
