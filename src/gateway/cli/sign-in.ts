import { CONTEXT_PREFIX } from '../../contract/burst';
import { SlipwayError } from '../../contract/errors';
import type { IHost } from '../host/host';
import { KubernetesClient } from '../kubernetes/client';
import { findContext } from '../kubernetes/contexts';
import { whoIs } from '../targets/cluster/checks';
import type { ITargetOptions } from './options';
import { EXIT, say } from './terminal';

export async function signIn(host: IHost, options: ITargetOptions): Promise<number> {
  const { target } = options;
  const named = target.startsWith(CONTEXT_PREFIX) ? target.slice(CONTEXT_PREFIX.length) : null;
  if (!named && target !== 'cluster') {
    throw new SlipwayError(
      'invalid',
      `The target "${target}" is not a context of the kubeconfig; name one with --context.`
    );
  }
  const context = findContext(host.env, named ?? options.context);
  const client = new KubernetesClient(host.env, context, context.namespace);
  await client.signIn({ anew: true });
  say(`Signed in: ${await whoIs(client)}.`);
  return EXIT.done;
}
