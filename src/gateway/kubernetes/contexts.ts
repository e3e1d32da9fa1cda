import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { IN_CLUSTER } from '../../contract/connection';
import { messageOf, SlipwayError } from '../../contract/errors';
import { parseYaml } from '../../core/text/yaml';
import { decodeText } from '../io/files';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const PATH_FIELDS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

const Fields = z.record(z.string(), z.unknown()).nullish();
const Entries = z
  .array(z.object({ name: z.coerce.string(), cluster: Fields, user: Fields, context: Fields }))
  .nullish();
const KubeconfigFile = z
  .object({
    clusters: Entries,
    users: Entries,
    contexts: Entries,
    'current-context': z.coerce.string().nullish()
  })
  .nullable();

/** A context with its cluster and user, in kubeconfig's own field names and with absolute paths. */
export interface IContext {
  name: string;
  namespace: string;
  server: string;
  cluster: Record<string, unknown>;
  user: Record<string, unknown>;
  /** Where the kubeconfig defines that user. */
  userEntry?: { file: string; name: string };
}

export interface IContexts {
  all: IContext[];
  /** The one that kubectl would use. */
  current: IContext | undefined;
  files: string[];
}

/** Reads files only. No cluster is contacted and no credential plugin is run. */
export function readContexts(env: NodeJS.ProcessEnv): IContexts {
  const files = (env.KUBECONFIG || path.join(homedir(), '.kube', 'config'))
    .split(path.delimiter)
    .filter(Boolean)
    .map(file => path.resolve(file));
  const present = files.filter(file => existsSync(file));
  const configs = present.map(readKubeconfig);
  // Among several files, the first to define a name wins.
  const entries = (list: 'clusters' | 'users' | 'contexts') =>
    configs.flatMap(config => config[list] ?? []);
  const named = (list: 'clusters' | 'users' | 'contexts', name: unknown) =>
    entries(list).find(entry => entry.name === String(name));

  const all: IContext[] = [...new Set(entries('contexts').map(entry => entry.name))].flatMap(
    name => {
      const context = named('contexts', name)?.context ?? {};
      const cluster = named('clusters', context.cluster)?.cluster;
      const entry = named('users', context.user);
      const user = entry?.user ?? {};
      const userEntry = entry && {
        file: present[configs.findIndex(({ users }) => users?.includes(entry))],
        name: entry.name
      };
      const namespace = String(context.namespace || 'default');
      return cluster?.server
        ? [{ name, namespace, server: String(cluster.server).trim(), cluster, user, userEntry }]
        : [];
    }
  );
  const own = ownServiceAccount(env);
  const currentName = configs.map(config => config['current-context']).find(Boolean);
  return {
    all: own ? [own, ...all] : all,
    current: all.find(context => context.name === currentName) ?? own,
    files
  };
}

function readKubeconfig(file: string): NonNullable<z.infer<typeof KubeconfigFile>> {
  let config: z.infer<typeof KubeconfigFile>;
  try {
    config = KubeconfigFile.parse(parseYaml(decodeText(readFileSync(file)), file)[0]);
  } catch (error) {
    if (error instanceof SlipwayError) {
      throw error;
    }
    // Only the first line: the rest quotes the file, which holds credentials.
    const cause =
      error instanceof z.ZodError ? 'it is not a kubeconfig' : messageOf(error).split('\n')[0];
    throw new SlipwayError(
      'invalid',
      `${file} cannot be read (${cause.replace(/:$/, '')}); repair it, or point KUBECONFIG elsewhere.`
    );
  }
  for (const { cluster, user } of [...(config?.clusters ?? []), ...(config?.users ?? [])]) {
    const fields = cluster ?? user ?? {};
    for (const name of PATH_FIELDS.filter(field => fields[field])) {
      fields[name] = path.resolve(path.dirname(file), String(fields[name]));
    }
  }
  return config ?? {};
}

export function ownServiceAccount(env: NodeJS.ProcessEnv): IContext | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  if (!host || !existsSync(`${SERVICE_ACCOUNT}/token`)) {
    return undefined;
  }
  return {
    name: IN_CLUSTER,
    namespace: readFileSync(`${SERVICE_ACCOUNT}/namespace`, 'utf8').trim(),
    server: `https://${host.includes(':') ? `[${host}]` : host}:${port}`,
    cluster: { 'certificate-authority': `${SERVICE_ACCOUNT}/ca.crt` },
    user: { tokenFile: `${SERVICE_ACCOUNT}/token` }
  };
}

export function findContext(env: NodeJS.ProcessEnv, name?: string): IContext {
  const { all, current, files } = readContexts(env);
  const context = name ? all.find(candidate => candidate.name === name) : current;
  if (context) {
    return context;
  }
  const names = all.map(candidate => candidate.name).join(', ');
  throw new SlipwayError(
    'no-cluster',
    all.length
      ? `${name ? `There is no context "${name}"` : 'The kubeconfig has no current context'}; choose one of ${names}.`
      : `No cluster is configured (${files.join(', ')} names none, and this is not a pod); set KUBECONFIG to a kubeconfig file.`
  );
}
