import pLimit from 'p-limit';
import type { S3Store } from './s3';
import { errorCodeIn } from './s3-client';
import { MOST_PARTS, Upload } from './s3-upload';

/** One call may copy 5 GiB, but a server says nothing until it is through. */
const PIECE_BYTES = 256 << 20;
const SILENCE_MS = 120_000;

export interface IVersion {
  store: S3Store;
  key: string;
  size: number;
  etag: string;
}

/** Have the server copy an object, unless it is no longer that version. No bytes pass through here. */
export async function copyOnServer(
  from: IVersion,
  { client }: S3Store,
  key: string,
  pieceBytes = Math.max(PIECE_BYTES, Math.ceil(from.size / MOST_PARTS))
): Promise<void> {
  const headers = {
    'x-amz-copy-source': from.store.client.nameOf(from.key),
    'x-amz-copy-source-if-match': from.etag
  };
  if (from.size <= pieceBytes) {
    const { text } = await client.complete('PUT', key, { headers, silenceMs: SILENCE_MS });
    const code = errorCodeIn(text);
    if (code) {
      throw client.refusal(code);
    }
    return;
  }
  const upload = await Upload.begin(client, key);
  const limit = pLimit(4);
  try {
    const pieces = Array.from({ length: Math.ceil(from.size / pieceBytes) }, (_, index) => index);
    const etags = await limit.map(pieces, index => {
      const last = Math.min((index + 1) * pieceBytes, from.size) - 1;
      const range = { 'x-amz-copy-source-range': `bytes=${index * pieceBytes}-${last}` };
      return upload.copy(index, { headers: { ...headers, ...range }, silenceMs: SILENCE_MS });
    });
    await upload.finish(etags);
  } catch (error) {
    limit.clearQueue();
    await upload.abort().catch(() => undefined);
    throw error;
  }
}
