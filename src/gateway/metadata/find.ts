import type { Transport } from '../pipelines/transport';
import { grpcChannel, grpcWebChannel } from './channel';
import { MetadataStore } from './store';

const PORT = '8080';
const OPENSHIFT_HOST = /^ds-pipeline-/;
/** The names by which the pods of Pipelines are told the same address. */
const NAME_IT =
  'forward a port to metadata-grpc-service, and name it in METADATA_GRPC_SERVICE_HOST and METADATA_GRPC_SERVICE_PORT';

const known = new WeakMap<Transport, MetadataStore>();

/** The ML Metadata that belongs to a Pipelines endpoint. It contacts nothing. */
export function findMetadata(env: NodeJS.ProcessEnv, transport: Transport): MetadataStore {
  known.set(transport, known.get(transport) ?? locate(env, transport));
  return known.get(transport)!;
}

function locate(env: NodeJS.ProcessEnv, transport: Transport): MetadataStore {
  const { url, home, isService } = transport.endpoint;
  const unread = (address: string, fix: string) => (cause: string) =>
    `ML Metadata at ${address} cannot be read (${cause}), so metrics and artifacts are unknown; ${fix}.`;
  const direct = (address: string, fix: string) =>
    new MetadataStore(grpcChannel(`http://${address}`), unread(address, fix));

  const host = env.METADATA_GRPC_SERVICE_HOST?.trim();
  if (host) {
    const address = `${host}:${env.METADATA_GRPC_SERVICE_PORT?.trim() || PORT}`;
    return direct(address, 'check METADATA_GRPC_SERVICE_HOST and METADATA_GRPC_SERVICE_PORT');
  }
  const overWeb = (through: Transport, address: string, fix: string) => {
    const channel = grpcWebChannel((path, body, contentType) =>
      // A gRPC server insists on this header, and not every proxy adds it.
      through.bytes('POST', path, { body, contentType, headers: { te: 'trailers' } })
    );
    return new MetadataStore(channel, unread(address, fix));
  };
  // OpenShift AI closes gRPC to workbenches. Its proxy stands beside the API's, and takes the same token.
  if (url.protocol === 'https:' && OPENSHIFT_HOST.test(url.host)) {
    const beside = new URL(`https://${url.host.replace(OPENSHIFT_HOST, 'ds-pipeline-md-')}`);
    return overWeb(transport.at(beside), beside.origin, 'try again later, or tell an admin');
  }
  if (isService) {
    return direct(`metadata-grpc-service.${home}.svc:${PORT}`, 'try again later, or tell an admin');
  }
  // Kubeflow's gateway, and the UI server of a standalone install, serve it to browsers.
  return overWeb(transport, transport.endpoint.agent ? 'the cluster' : url.origin, NAME_IT);
}
