const SECRET_NAMES = [
  /^\.env([.-].*)?$|\.env$|^\.envrc$/,
  /\.(pem|key|p12|pfx|jks|keystore|ppk|kdbx|token)$/,
  /^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)/,
  /^[._](netrc|pgpass|pypirc|npmrc|git-credentials|htpasswd|boto|s3cfg)$/,
  /^(kubeconfig.*|kaggle\.json|\.?(credentials|secrets?|token)(\.(json|ya?ml|toml|ini|txt))?)$/,
  /^(client[-_]secret|service[-_]?account).*\.json$/
];
const SECRET_FOLDERS = ['.ssh', '.aws', '.kube', '.gnupg', '.docker', '.azure'];
const EXAMPLE = /\.(example|sample|template)$/;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----(\s|\\n|\\r)+[\w+/:-]{10}/;

const TOKEN =
  /\b(sk-[\w-]{20,}|hf_[A-Za-z0-9]{20,}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abp]-[\w-]{20,}|AKIA[A-Z0-9]{16}|AIza[\w-]{35})/;
const PASSWORD =
  /^[ \t{]*["']?\w*(password|passwd|api[_-]?key|secret(_access)?_key|client_secret|access_token)["']?[ \t]*[=:][ \t]*["']?(?!null|none|false)[^\s"'$<{%]{6,}/im;

/** Changes whenever a verdict may. */
export const CREDENTIAL_RULES = [SECRET_NAMES, SECRET_FOLDERS, EXAMPLE, PRIVATE_KEY].join();

/** Whether a file's name says that it holds credentials. */
export function hasSecretName(path: string): boolean {
  const parts = path.toLowerCase().split('/');
  const name = parts.pop() ?? '';
  return (
    parts.some(folder => SECRET_FOLDERS.includes(folder)) ||
    (!EXAMPLE.test(name) && SECRET_NAMES.some(pattern => pattern.test(name)))
  );
}

/** A token of a well-known form, or a setting that gives a password. */
export function holdsToken(text: string): boolean {
  return TOKEN.test(text) || PASSWORD.test(text);
}

/** A key in PEM form, alone or as a cloud service account's JSON file has it. */
export function holdsPrivateKey(text: string): boolean {
  return PRIVATE_KEY.test(text);
}
