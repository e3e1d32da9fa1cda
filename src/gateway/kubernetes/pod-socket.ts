import WebSocket from 'ws';
import type { KubernetesClient } from './client';

const HANDSHAKE_MS = 10_000;

/** A WebSocket to a pod that is not open yet. Each message's first byte names its channel. */
export async function podSocket(
  client: KubernetesClient,
  pod: string,
  subresource: 'exec' | 'portforward',
  query: URLSearchParams,
  limits: { maxPayload?: number } = {}
): Promise<WebSocket> {
  const base = client.server.href.replace(/^http/, 'ws').replace(/\/$/, '');
  return new WebSocket(
    `${base}${client.path('pods', pod)}/${subresource}?${query}`,
    'v4.channel.k8s.io',
    { ...(await client.credentials.options()), handshakeTimeout: HANDSHAKE_MS, ...limits }
  );
}
