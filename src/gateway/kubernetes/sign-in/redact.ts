const HIDDEN = '[hidden]';
const ESCAPES = new RegExp(`${String.fromCharCode(27)}\\[[0-9;?]*[A-Za-z]`, 'g');
const TOKENS = /\b(eyJ[\w-]{8,}\.[\w.-]*|k8s-aws-v1\.[\w-]+|ya29\.[\w.-]+|sha256~[\w-]+)/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(-----END [A-Z ]*-----|$)/g;
const LABELLED =
  /(\bBearer +|(?:(?:access|refresh|id)[_-]?token|client[_-]?secret|clientKeyData|"token)"?[ \t]*[=:][ \t]*"?|\btoken=)[^\s"&]{8,}/gi;
const SHORTEST_SECRET = 6;

/** What a plugin printed, without what is or looks like a credential: verbose ones print theirs. */
export function redact(text: string, secrets: string[]): string {
  return secrets
    .filter(secret => secret.length >= SHORTEST_SECRET)
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text.replace(ESCAPES, ''))
    .replace(PRIVATE_KEY, HIDDEN)
    .replace(TOKENS, HIDDEN)
    .replace(LABELLED, `$1${HIDDEN}`);
}
