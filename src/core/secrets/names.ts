const VARIABLE = /^[A-Za-z_]\w*$/;
const SECRET = /TOKEN|SECRET|PASS(W|PHRASE|$|_)|CREDENTIAL|AUTH($|_)|DSN|KEY($|_)/i;
/** With the server's value of one of these, nothing in a pod would start. */
const NEVER_SENT = /^(PATH|HOME|LD_LIBRARY_PATH|PYTHON(PATH|HOME)|SLIPWAY_\w*)$/;
const OF_THE_MACHINE = [
  /^(_|USER(NAME|PROFILE)?|LOGNAME|SHELL|SHLVL|(OLD)?PWD|HOST(NAME)?|TERM\w*|LANG(UAGE)?|TZ|DISPLAY)$/,
  /^(TMPDIR|TE?MP|EDITOR|\w*PAGER|COLUMNS|LINES|\w*COLOR\w*|VIRTUAL_ENV\w*|KUBECONFIG|MPL\w+)$/,
  /^(LC|LD|DYLD|XDG|SSH|S6|NB|JPY|JUPYTER\w*|KERNEL|CONDA|MAMBA|PYENV|PIP|UV|KUBERNETES|KF|R)_/,
  /^(I?PYTHON|PYDEVD|CUDA|NVIDIA|NCCL|GLOO|OMP_|MKL_|OPENBLAS_|(JAVA|SPARK|HADOOP)_HOME$)/,
  /^((LOCAL_|NODE_|GROUP_)?(RANK|WORLD_SIZE)|MASTER_(ADDR|PORT)|TF_CONFIG|PET_\w+|TORCHELASTIC_\w+)$/,
  /^(HF_HOME|TORCH_HOME|(HF|TRANSFORMERS)_\w*CACHE|(HTTPS?|NO|ALL)_PROXY|\w+_CA_BUNDLE|SSL_CERT_\w+)$/i
];

export function isVariableName(name: string): boolean {
  return VARIABLE.test(name);
}

export function soundsSecret(name: string): boolean {
  return SECRET.test(name);
}

export function isNeverSent(name: string): boolean {
  return NEVER_SENT.test(name);
}

/** A pod has its own value of such a variable, or does without. */
export function describesMachine(name: string): boolean {
  return isNeverSent(name) || OF_THE_MACHINE.some(pattern => pattern.test(name));
}
