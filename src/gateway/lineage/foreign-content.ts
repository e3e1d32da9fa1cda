import { isOutage, SlipwayError } from '../../contract/errors';
import { kindOfForeign } from '../../core/lineage/items';
import { type IMetadataArtifact, objectAt, userMetadata } from '../../core/pipelines/metadata';
import type { S3Store } from '../stores/s3';
import { type IContent, type IFile, numbersAsContent } from './source';

/**
 * A pipeline can write any address into its records, so only the bucket and the key of its URI are
 * used, on the servers that the namespace or the user has configured.
 */
export function foreignContent(
  artifact: IMetadataArtifact,
  servers: () => Promise<S3Store[]>
): IContent {
  const metadata = userMetadata(artifact);
  if (kindOfForeign(artifact.type) === 'metrics' && Object.keys(metadata).length) {
    return numbersAsContent(metadata);
  }
  return { files: () => filesAt(artifact.uri, servers), metadata, summary: async () => null };
}

async function filesAt(uri: string, servers: () => Promise<S3Store[]>): Promise<IFile[]> {
  const object = objectAt(uri);
  if (!object) {
    throw new SlipwayError(
      'not-found',
      `${uri || 'It'} is no object on S3, the only kind that Slipway reads; open it with that store's own tools.`
    );
  }
  const tried: string[] = [];
  let outage: SlipwayError | undefined;
  for (const server of await servers()) {
    try {
      const files = await filesIn(
        server.bucketNamed(object.bucket),
        object.key.replace(/\/+$/, '')
      );
      if (files.length) {
        return files;
      }
    } catch (error) {
      if (!(error instanceof SlipwayError)) {
        throw error;
      }
      outage ??= isOutage(error) ? error : undefined;
    }
    tried.push(server.location.endpoint);
  }
  const cause = tried.length
    ? `${uri} is not on ${tried.join(' or ')}; its step wrote no file, it was deleted, or it is on a server to which Slipway sends no keys.`
    : `No S3 server is configured, so ${uri} cannot be read; name Pipelines' own as the store in Slipway's settings.`;
  throw outage ?? new SlipwayError('not-found', cause);
}

async function filesIn(bucket: S3Store, top: string): Promise<IFile[]> {
  const [own] = await bucket.entries(top, { limit: 1 });
  const isFile = own?.key === top;
  return (isFile ? [own] : await bucket.entries(`${top}/`)).map(({ key, size }) => {
    const gone = () =>
      new SlipwayError('not-found', `${bucket.uri}/${key} was deleted; run its pipeline again.`);
    const range = async (start?: number, end?: number) =>
      (await bucket.read(key, start, end)) ?? Promise.reject(gone());
    return { name: key.slice(top.length + 1), size, sha256: null, open: () => range(), range };
  });
}
