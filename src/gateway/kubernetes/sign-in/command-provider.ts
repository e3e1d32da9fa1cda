import path from 'node:path';
import { runPlugin } from './plugin-process';
import { type ISource, SourceError } from './source';

/** The older `gcp` and `azure` auth-providers, whose command prints JSON of its own design. */
export function commandProvider(config: Record<string, string>, env: NodeJS.ProcessEnv): ISource {
  const { 'cmd-path': command, 'cmd-args': args = '', 'access-token': written } = config;
  return {
    identity: JSON.stringify(config),
    name: `credential plugin "${path.basename(command)}"`,
    secrets: written ? [written] : [],
    async obtain(asking) {
      const expires = Date.parse(config.expiry) || null;
      if (written && written !== asking.rejected && (expires ?? Infinity) > Date.now()) {
        return { token: written, expires };
      }
      const call = { command, args: args.split(/\s+/).filter(Boolean), env, isInteractive: false };
      const output = await runPlugin(call, asking);
      const token = fieldIn(output, config['token-key'] ?? '{.access_token}');
      if (!token) {
        throw new SourceError('printed no token', { fix: 'check token-key in the kubeconfig' });
      }
      const expiry = fieldIn(output, config['expiry-key'] ?? '{.token_expiry}');
      return { token, expires: Date.parse(expiry) || null };
    }
  };
}

/** `key` is written like `{.credential.access_token}`. */
function fieldIn(json: string, key: string): string {
  try {
    const names = key.match(/[^{}.]+/g) ?? [];
    return String(names.reduce((value, name) => value[name], JSON.parse(json)) ?? '');
  } catch {
    return '';
  }
}
