import { SlipwayError } from '../../contract/errors';
import { ModelFormat } from '../../contract/notebook';
import { listed } from '../format';
import { folderOf } from '../paths';

/** A model among the files that were stored with it. */
export interface IModelFiles {
  /** The file or folder that was chosen. Empty for all of `files`. */
  path: string;
  /** The class, where the file is a variable's pickle. */
  type: string | null;
  files: string[];
}

/** By the path that the runtime expects: one of the model's files, or text of ours. */
export type Layout = Map<string, { from: string } | { text: string }>;

interface IFormat {
  title: string;
  /** What KServe is told. */
  spec: { modelFormat: { name: string }; runtime?: string; protocolVersion?: string };
  /** The names of its main file. */
  main: RegExp;
  /** Its main file is only one of a folder's. */
  isFolder?: boolean;
  lay(main: string, files: string[], name: string): Layout;
}

const baseOf = (path: string) => path.slice(folderOf(path).length);
const single = (to: string, from: string): Layout => new Map([[to, { from }]]);

/** The files of the main one's folder whose paths there match, under `top`. */
function beside(main: string, files: string[], wanted: RegExp, top: string): Layout {
  const folder = folderOf(main);
  return new Map(
    files
      .filter(file => file.startsWith(folder) && wanted.test(file.slice(folder.length)))
      .map(from => [top + from.slice(folder.length), { from }])
  );
}

export const FORMATS: Record<ModelFormat, IFormat> = {
  sklearn: {
    title: 'scikit-learn',
    spec: { modelFormat: { name: 'sklearn' } },
    main: /\.(joblib|pkl|pickle|sav)(\.(gz|bz2|xz|z))?$/i,
    // joblib reads plain pickles too, and knows a compressed file by its content.
    lay: main => single('model.joblib', main)
  },
  xgboost: {
    title: 'XGBoost',
    spec: { modelFormat: { name: 'xgboost' } },
    main: /\.(ubj|xgb|bst)$|(model|xgb|booster)[^/]*\.json$/i,
    // XGBoost chooses its reader by the extension.
    lay: main => single(`model.${/\.(json|ubj)$/i.exec(main)?.[1].toLowerCase() ?? 'bst'}`, main)
  },
  lightgbm: {
    title: 'LightGBM',
    spec: { modelFormat: { name: 'lightgbm' } },
    main: /\.(lgbm?|bst)$|(model|lgb|lightgbm|booster)[^/]*\.txt$/i,
    lay: main => single('model.bst', main)
  },
  onnx: {
    title: 'ONNX',
    spec: { modelFormat: { name: 'onnx' }, protocolVersion: 'v2' },
    main: /\.onnx$/i,
    lay(main, files, name) {
      const weights = files.filter(file => [`${main}.data`, `${main}_data`].includes(file));
      return new Map([
        ...single(`${name}/1/model.onnx`, main),
        ...beside(main, weights, /./, `${name}/1/`)
      ]);
    }
  },
  torchscript: {
    title: 'TorchScript',
    spec: {
      modelFormat: { name: 'pytorch' },
      runtime: 'kserve-tritonserver',
      protocolVersion: 'v2'
    },
    main: /\.(pt|pth|torchscript)$/i,
    lay(main, files, name) {
      const config = beside(main, files, /^config\.pbtxt$/, `${name}/`);
      if (!config.size) {
        throw new SlipwayError(
          'invalid',
          `${baseOf(main)} does not say what inputs it takes; save it with torch.jit.save and write Triton's config.pbtxt beside it, or export it with torch.onnx.export.`
        );
      }
      return new Map([...single(`${name}/1/model.pt`, main), ...config]);
    }
  },
  torchserve: {
    title: 'TorchServe',
    spec: { modelFormat: { name: 'pytorch' } },
    main: /\.mar$/i,
    lay: (main, _, name) =>
      single(`model-store/${name}.mar`, main).set('config/config.properties', {
        text: torchServeConfig(name)
      })
  },
  tensorflow: {
    title: 'TensorFlow SavedModel',
    spec: { modelFormat: { name: 'tensorflow' } },
    main: /(^|\/)saved_model\.pb$/,
    isFolder: true,
    lay: (main, files) =>
      beside(main, files, /^((saved_model|fingerprint)\.pb$|variables\/|assets(\.extra)?\/)/, '1/')
  },
  huggingface: {
    title: 'Hugging Face',
    spec: { modelFormat: { name: 'huggingface' } },
    main: /(^|\/)config\.json$/,
    isFolder: true,
    // A trainer's checkpoints and state lie there too, and are many times the model's size.
    lay: (main, files) =>
      beside(
        main,
        files,
        /^([^/]+\.(json|safetensors|txt|model|tiktoken|jinja|spm|py)|pytorch_model[^/]*\.bin)$/,
        ''
      )
  },
  pmml: {
    title: 'PMML',
    spec: { modelFormat: { name: 'pmml' } },
    main: /\.pmml$/i,
    lay: main => single('model.pmml', main)
  }
};

/** KServe's wrapper reads the ports and the model's name from it. */
function torchServeConfig(name: string): string {
  const version = { defaultVersion: true, marName: `${name}.mar`, minWorkers: 1, maxWorkers: 1 };
  const batches = { batchSize: 1, maxBatchDelay: 10, responseTimeout: 120 };
  const models = { [name]: { '1.0': { ...version, ...batches } } };
  return [
    'inference_address=http://0.0.0.0:8085',
    'management_address=http://0.0.0.0:8085',
    'metrics_address=http://0.0.0.0:8082',
    'grpc_inference_port=7070',
    'grpc_management_port=7071',
    'enable_envvars_config=true',
    'install_py_dep_per_model=true',
    'model_store=/mnt/models/model-store',
    `model_snapshot=${JSON.stringify({ name: 'startup.cfg', modelCount: 1, models })}`,
    ''
  ].join('\n');
}

/** How to get a file that a runtime reads, by a variable's class or a file's name. */
const EXPORTS: [RegExp, string][] = [
  [/^xgboost\./, 'save it with save_model("model.ubj")'],
  [/^lightgbm\./, 'save its booster with save_model("model.txt")'],
  [/^(transformers|peft)\.|\.safetensors$/, 'save it and its tokenizer with save_pretrained()'],
  [/^(tf_)?keras\.|\.(keras|h5|hdf5)$/, 'save it as a SavedModel with export("model")'],
  [/^torch(vision)?\.|\.ckpt$/, 'export it with torch.onnx.export'],
  [/./, 'save it as ONNX or with joblib']
];

const WEIGHTS = /(^|\/)([^/]+\.safetensors|pytorch_model[^/]*\.bin)$/;

/** The files that could be the format's main one. */
function mainsOf(format: ModelFormat, { path, files }: IModelFiles): string[] {
  const { main, isFolder } = FORMATS[format];
  const hasWeights = (file: string) => beside(file, files, WEIGHTS, '').size > 0;
  const all = files.filter(file => main.test(file));
  const whole = format === 'huggingface' ? all.filter(hasWeights) : all;
  if (files.includes(path)) {
    const holds = (file: string) =>
      [...FORMATS[format].lay(file, [path], '').values()].some(one => 'from' in one);
    return whole.filter(file => (isFolder ? holds(file) : file === path));
  }
  const inside = whole.filter(file => !path || file.startsWith(`${path}/`));
  const depth = (file: string) => file.split('/').length;
  const least = inside.reduce((most, file) => Math.min(most, depth(file)), Infinity);
  return inside.filter(file => depth(file) === least);
}

/** The formats that its name or class suggests, the likeliest first. */
export function likelyFormats(model: IModelFiles): ModelFormat[] {
  if (model.type) {
    return model.type.startsWith('sklearn.') ? ['sklearn'] : [];
  }
  const found = ModelFormat.options.filter(format => mainsOf(format, model).length > 0);
  return found.sort((a, b) => Number(!FORMATS[a].isFolder) - Number(!FORMATS[b].isFolder));
}

/** Whether a file's name alone makes it worth offering. */
export function mayBeModel(name: string): boolean {
  return Object.values(FORMATS).some(({ main, isFolder }) => !isFolder && main.test(name));
}

export function whyUnservable({ path, type }: IModelFiles): string {
  const [, fix] = EXPORTS.find(([pattern]) => pattern.test(type ?? (path || '/')))!;
  const what = type ? `a pickled ${type}` : path || 'this folder';
  return `No stock runtime of KServe is known to load ${what}; ${fix} and deploy that, or choose its format.`;
}

/** Where each file must lie for the runtime to find it. `name` is the served model's. */
export function layOutModel(
  model: IModelFiles,
  chosen: ModelFormat | undefined,
  name: string
): { format: ModelFormat; main: string; layout: Layout } {
  const refuse = (message: string) => new SlipwayError('invalid', message);
  const format = chosen ?? likelyFormats(model).at(0);
  if (!format) {
    throw refuse(whyUnservable(model));
  }
  const { title, isFolder, lay } = FORMATS[format];
  const { path, type, files } = model;
  if (type && format !== 'sklearn') {
    throw refuse(
      `${path} is a pickled variable, which the ${title} runtime cannot load; save it as a file of that format, and deploy that.`
    );
  }
  // The user knows a file's format better than its name does.
  const mains = files.includes(path) && !isFolder ? [path] : mainsOf(format, model);
  if (mains.length !== 1) {
    throw refuse(
      mains.length
        ? `${path || 'The folder'} holds several ${title} models (${listed(mains)}); deploy one of them.`
        : `${path || 'The folder'} is no ${title} model, nor part of one; choose another format.`
    );
  }
  return { format, main: mains[0], layout: lay(mains[0], files, name) };
}
