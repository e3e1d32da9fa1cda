import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Chunks } from '../io/http';

/** Always a download: a run's HTML must not be shown with the server's origin. */
export async function sendFile(
  response: ServerResponse,
  name: string,
  size: number,
  chunks: Chunks
): Promise<void> {
  response.writeHead(200, {
    'content-type': 'application/octet-stream',
    'content-length': size,
    'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(name).replaceAll("'", '%27')}`
  });
  await pipeline(chunks, response);
}
