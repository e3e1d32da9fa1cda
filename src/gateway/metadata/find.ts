import { SlipwayError } from '../../contract/errors';
import type { Transport } from '../pipelines/transport';
import { grpcChannel, grpcWebChannel } from './channel';
import { MetadataStore } from './store';

const PORT = '8080';
/** The names by which the pods of Pipelines are told the same address. */
const NAME_IT =
  'forward a port to metadata-grpc-service, and name it in METADATA_GRPC_SERVICE_HOST and METADATA_GRPC_SERVICE_PORT';

/** The ML Metadata that belongs to a Pipelines endpoint. It contacts nothing. */
export function findMetadata(env: NodeJS.ProcessEnv, transport: Transport): MetadataStore {
  const { url, home, isService, accountToken } = transport.endpoint;
  const unread = (address: string, fix: string) => (cause: string) =>
    `ML Metadata at ${address} cannot be read (${cause}), so metrics and artifacts are unknown; ${fix}.`;
  const direct = (address: string, fix: string) =>
    new MetadataStore(grpcChannel(`http://${address}`), unread(address, fix));

  const host = env.METADATA_GRPC_SERVICE_HOST?.trim();
  if (host) {
    const address = `${host}:${env.METADATA_GRPC_SERVICE_PORT?.trim() || PORT}`;
    return direct(address, 'check METADATA_GRPC_SERVICE_HOST and METADATA_GRPC_SERVICE_PORT');
  }
  if (accountToken) {
    throw new SlipwayError(
      'forbidden',
      "OpenShift AI closes ML Metadata to workbenches, so metrics and artifacts are unknown; see them in OpenShift AI's dashboard."
    );
  }
  if (isService) {
    return direct(`metadata-grpc-service.${home}.svc:${PORT}`, 'try again later, or tell an admin');
  }
  // Kubeflow's gateway, and the UI server of a standalone install, serve it to browsers.
  const channel = grpcWebChannel((path, body, contentType) =>
    transport.bytes('POST', path, { body, contentType })
  );
  return new MetadataStore(
    channel,
    unread(transport.endpoint.agent ? 'the cluster' : url.origin, NAME_IT)
  );
}
