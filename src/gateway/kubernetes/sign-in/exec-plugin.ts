import { readFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { parseOrRefuse } from '../../../contract/errors';
import type { IContext } from '../contexts';
import { runPlugin } from './plugin-process';
import { type IAsking, type IGrant, type ISource, SourceError } from './source';

const VERSIONS = ['v1', 'v1beta1', 'v1alpha1'].map(name => `client.authentication.k8s.io/${name}`);
const EXTENSION = 'client.authentication.k8s.io/exec';
const SECRET_NAME = /secret|password|token|key$/i;

const Text = z.coerce.string();
const ExecConfig = z.object({
  command: z.string().min(1),
  args: z.array(Text).nullish(),
  env: z.array(z.object({ name: z.string(), value: Text.default('') })).nullish(),
  apiVersion: z.enum(VERSIONS).nullish(),
  installHint: z.string().nullish(),
  interactiveMode: z.enum(['Never', 'IfAvailable', 'Always', '']).nullish(),
  provideClusterInfo: z.boolean().nullish()
});
type ExecConfig = z.infer<typeof ExecConfig>;

const ExecCredential = z.object({
  apiVersion: z.string().nullish(),
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish()
  })
});
const Extensions = z.array(z.object({ name: z.string(), extension: z.unknown() })).catch([]);

/** A plugin that speaks client-go's ExecCredential protocol. */
export function execPlugin(given: unknown, context: IContext, env: NodeJS.ProcessEnv): ISource {
  const config = parseOrRefuse(
    ExecConfig,
    given,
    fault =>
      `The credential plugin of context "${context.name}" is not described rightly (${fault}); repair the kubeconfig.`
  );
  // As in kubectl, a bare name is looked for on PATH, and any other beside the kubeconfig.
  const command =
    path.basename(config.command) === config.command
      ? config.command
      : path.resolve(path.dirname(context.userEntry?.file ?? '.'), config.command);
  const args = config.args ?? [];
  return {
    identity: JSON.stringify([command, config, config.provideClusterInfo && context.cluster]),
    name: `credential plugin "${path.basename(command)}"`,
    secrets: [
      ...(config.env ?? []).flatMap(({ name, value }) => (SECRET_NAME.test(name) ? value : [])),
      ...args.flatMap(arg => /^--[\w-]*(?:secret|password)=(.+)/s.exec(arg)?.[1] ?? [])
    ],
    async obtain(asking) {
      const isInteractive = getsTerminal(config, asking);
      const cluster = config.provideClusterInfo ? await clusterInfo(context) : undefined;
      const KUBERNETES_EXEC_INFO = JSON.stringify({
        kind: 'ExecCredential',
        apiVersion: config.apiVersion ?? VERSIONS[1],
        spec: { cluster, interactive: isInteractive }
      });
      const own = Object.fromEntries((config.env ?? []).map(({ name, value }) => [name, value]));
      const call = {
        command,
        args,
        env: { ...env, ...own, KUBERNETES_EXEC_INFO },
        isInteractive,
        installHint: config.installHint ?? undefined
      };
      return grantIn(await runPlugin(call, asking), config);
    }
  };
}

function getsTerminal({ interactiveMode }: ExecConfig, { isCommand }: IAsking): boolean {
  const isThere = isCommand && interactiveMode !== 'Never' && Boolean(process.stdin.isTTY);
  if (interactiveMode === 'Always' && !isThere) {
    throw new SourceError('needs a terminal to read from', {
      fix: 'use "jupyter slipway" in one, or sign in there once and set its interactiveMode to IfAvailable',
      kind: 'lasting'
    });
  }
  return isThere;
}

async function clusterInfo({ server, cluster }: IContext): Promise<object> {
  const file = cluster['certificate-authority'];
  return {
    server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data':
      cluster['certificate-authority-data'] ??
      (file ? await readFile(String(file), 'base64') : undefined),
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'],
    config: Extensions.parse(cluster.extensions).find(({ name }) => name === EXTENSION)?.extension
  };
}

/** No complaint quotes the output, which holds the credential. */
function grantIn(output: string, config: ExecConfig): IGrant {
  const wrong = (cause: string) =>
    new SourceError(cause, { fix: 'check its arguments in the kubeconfig', kind: 'lasting' });
  let reply: z.infer<typeof ExecCredential>;
  try {
    reply = ExecCredential.parse(JSON.parse(output.trim()));
  } catch {
    throw wrong('printed no ExecCredential');
  }
  if (reply.apiVersion && config.apiVersion && reply.apiVersion !== config.apiVersion) {
    throw wrong(`answered in another version than ${config.apiVersion}`);
  }
  const { token, clientCertificateData: cert, clientKeyData: key } = reply.status;
  if (Boolean(cert) !== Boolean(key) || !(token || cert)) {
    throw wrong('gave neither a token nor a certificate with its key');
  }
  return {
    token: token?.trim() || undefined,
    cert: cert || undefined,
    key: key || undefined,
    expires: Date.parse(reply.status.expirationTimestamp ?? '') || null
  };
}
