import path from 'node:path';
import * as z from 'zod';
import type { IContext } from '../contexts';
import { commandProvider } from './command-provider';
import { execPlugin } from './exec-plugin';
import { oidcProvider } from './oidc';
import type { ISource } from './source';

const Provider = z
  .object({ name: z.string(), config: z.record(z.string(), z.unknown()).catch({}) })
  .nullable()
  .catch(null);

/** Null where the kubeconfig holds the credentials themselves. As in kubectl, those come first. */
export function sourceOf(context: IContext, env: NodeJS.ProcessEnv): ISource | null {
  const { user, userEntry } = context;
  const provider = Provider.parse(user['auth-provider']);
  const exec = user.exec ?? provider?.config.exec;
  if (user.token || user.tokenFile || user.username) {
    return null;
  }
  if (exec) {
    return execPlugin(exec, context, env);
  }
  const config = Object.fromEntries(
    Object.entries(provider?.config ?? {}).map(([name, value]) => [name, String(value ?? '')])
  );
  if (provider?.name === 'oidc' && userEntry) {
    config['idp-certificate-authority'] &&= path.resolve(
      path.dirname(userEntry.file),
      config['idp-certificate-authority']
    );
    return oidcProvider(config, userEntry);
  }
  return config['cmd-path'] ? commandProvider(config, env) : null;
}
