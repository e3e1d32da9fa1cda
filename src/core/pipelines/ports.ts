import type { Step } from '../../contract/plan';
import type { Port } from '../../contract/template';
import { takeName } from '../text/python';

const FITS = /\.(fit|fit_transform|fit_predict|partial_fit|train|backward|save_pretrained)\s*\(/;
const SAVES_MODEL = /\b(torch\.save|save_model|save_weights|joblib\.dump)\s*\(/;
const WRITES =
  /\.(to_(csv|parquet|json|pickle|feather|excel|hdf|html)|save\w*|write_\w+|dump|imwrite)\s*\(|\bopen\s*\(.*["'][wax][bt+]*["']|%%writefile|^[ \t]*!.*>/m;
export const MODEL_NAME = /model|clf|classifier|regressor|estimator|booster|^net$/i;
const DATA_NAME = /(^|_)(df|data|dataset|table|frame|train|test|features|labels|[xy])(_|\d|$)/i;
const MAKES_DATA = /\b(read_\w+|DataFrame|Series|array|load_dataset|pd\.\w+|np\.\w+)\s*\(/;

/**
 * What a step gives to Pipelines. Artifacts are declared before anything runs, so the code is
 * searched for signs of each kind. A miss loses nothing: the run's own record holds all it made.
 */
export function portsOf(step: Step, code: string): Port[] {
  const ticked = Object.keys(step.outputs).filter(name => step.outputs[name]);
  const variables = ticked.map(name => port(name, typeOfVariable(name, code), 'variable', name));
  const keepsModel = variables.some(({ type }) => type === 'system.Model');
  const makesModel = SAVES_MODEL.test(code) || (!keepsModel && (step.training || FITS.test(code)));
  const hasMetrics = step.metrics.length > 0 || code.includes('mlpipeline-metrics');
  return withUniqueNames([
    ...variables,
    ...(makesModel ? [port(keepsModel ? 'model_files' : 'model', 'system.Model', 'models')] : []),
    ...(WRITES.test(code) || step.keep.length ? [port('files', 'system.Dataset', 'files')] : []),
    ...(hasMetrics ? [port('metrics', 'system.Metrics', 'metrics')] : [])
  ]);
}

export const NOTEBOOK_PORT = port('executed_notebook', 'system.Artifact', 'notebook');

/** A name ends up in a URI and a path, and Pipelines has one space of them for each step. */
export function withUniqueNames(ports: Port[]): Port[] {
  const taken = new Set<string>();
  return ports.map(one => ({ ...one, name: takeName(one.name.replace(/\W/g, '_'), taken) }));
}

function typeOfVariable(name: string, code: string): string {
  const uses = code
    .split('\n')
    .map(line => line.trimStart())
    .filter(line => line.startsWith(name) && /^\s*[.=]/.test(line.slice(name.length)));
  const isFitted = uses.some(line => /\.(fit|partial_fit|train)\s*\(/.test(line));
  if (isFitted || MODEL_NAME.test(name)) {
    return 'system.Model';
  }
  const isData = DATA_NAME.test(name) || uses.some(line => MAKES_DATA.test(line));
  return isData ? 'system.Dataset' : 'system.Artifact';
}

function port(name: string, type: string, holds: Port['holds'], of = ''): Port {
  return { name, type, holds, of };
}
