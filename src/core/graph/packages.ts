const words = (text: string) => new Set(text.trim().split(/\s+/));

/**
 * Packages that work on their arguments and on files. Any other may keep state of its own or talk
 * to a server, so the steps that use one stay in order.
 */
const SELF_CONTAINED = words(`
  __future__ IPython PIL abc argparse array ast asyncio base64 bisect builtins calendar catboost
  collections concurrent contextlib copy csv cv2 dataclasses datetime decimal enum fractions
  functools gc glob gzip h5py hashlib heapq inspect io itertools jax joblib json keras lightgbm
  logging math matplotlib mpl_toolkits multiprocessing networkx numbers numpy operator os pandas
  pathlib pickle platform plotly polars pprint pyarrow queue random re scipy seaborn shutil skimage
  sklearn statistics statsmodels string struct sympy sys tarfile tempfile tensorflow textwrap
  threading time torch torchvision tqdm traceback types typing unicodedata uuid warnings xgboost
  xml yaml zipfile zlib
`);

export function isSelfContained(module: string): boolean {
  return SELF_CONTAINED.has(module.split('.')[0]);
}
