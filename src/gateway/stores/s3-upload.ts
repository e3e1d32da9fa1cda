import { errorCodeIn, type ICall, type S3Client, xml } from './s3-client';
import { Overtaken } from './store';

export const MOST_PARTS = 10_000;
const DISTURBED = ['NoSuchUpload', 'InvalidPart'];
/** Keys may lack the right to list uploads, and a server the call. Neither stops an upload. */
const UNLISTABLE = ['AccessDenied', 405, 501];

export interface IPart {
  size: number;
  etag: string;
}

/** A multipart upload. Its parts are counted from 0. */
export class Upload {
  constructor(
    private readonly client: S3Client,
    readonly key: string,
    readonly id: string
  ) {}

  static async begin(client: S3Client, key: string): Promise<Upload> {
    const { text } = await client.complete('POST', key, { query: { uploads: '' } });
    return new Upload(client, key, String(xml.parse(text).InitiateMultipartUploadResult.UploadId));
  }

  /** The unfinished uploads of one key. */
  static async of(client: S3Client, key: string): Promise<Upload[]> {
    return (await Upload.listed(client, client.prefix + key)).filter(upload => upload.key === key);
  }

  /** The unfinished uploads under a prefix. */
  static async under(client: S3Client, prefix: string): Promise<Upload[]> {
    const whole = client.prefix + prefix;
    const { headers } = await client.complete('HEAD', null, { accept: [403] });
    // MinIO takes a prefix for a whole key, but does list a bucket's uploads.
    const asked = /minio/i.test(String(headers.server)) ? '' : whole;
    return (await Upload.listed(client, asked)).filter(({ key }) => key.startsWith(prefix));
  }

  private static async listed(client: S3Client, prefix: string): Promise<Upload[]> {
    const found: Upload[] = [];
    const query: Record<string, string> = { uploads: '', prefix };
    for (;;) {
      const { text } = await client.complete('GET', null, { query, accept: UNLISTABLE });
      const page = xml.parse(text).ListMultipartUploadsResult;
      for (const { Key, UploadId } of (page?.Upload ?? []) as Record<string, string>[]) {
        if (Key.startsWith(client.prefix)) {
          found.push(new Upload(client, Key.slice(client.prefix.length), UploadId));
        }
      }
      if (page?.IsTruncated !== 'true' || page.NextUploadIdMarker === query['upload-id-marker']) {
        return found;
      }
      query['key-marker'] = page.NextKeyMarker ?? '';
      query['upload-id-marker'] = page.NextUploadIdMarker;
    }
  }

  /** The parts that have arrived, by index; none if the upload is gone. */
  async parts(): Promise<Map<number, IPart>> {
    const found = new Map<number, IPart>();
    const query: Record<string, string> = { uploadId: this.id };
    const accept = [...UNLISTABLE, 'NoSuchUpload'];
    for (;;) {
      const { text } = await this.client.complete('GET', this.key, { query, accept });
      const page = xml.parse(text).ListPartsResult;
      for (const { PartNumber, Size, ETag } of (page?.Part ?? []) as Record<string, string>[]) {
        found.set(Number(PartNumber) - 1, { size: Number(Size), etag: quoted(ETag) });
      }
      if (page?.IsTruncated !== 'true' || !page.Part) {
        return found;
      }
      query['part-number-marker'] = page.NextPartNumberMarker;
    }
  }

  /** Returns the part's ETag. The signature covers its SHA-256, which the server checks. */
  async put(index: number, body: Buffer, signal?: AbortSignal): Promise<string> {
    const query = { partNumber: String(index + 1) };
    return String((await this.call('PUT', { query, body, signal })).headers.etag);
  }

  /** Has the server take the part from another object, which `headers` name. */
  async copy(index: number, call: Pick<ICall, 'headers' | 'silenceMs'>): Promise<string> {
    const { text } = await this.call('PUT', { ...call, query: { partNumber: String(index + 1) } });
    return quoted(xml.parse(text).CopyPartResult.ETag);
  }

  async finish(etags: string[]): Promise<void> {
    const parts = etags.map(
      (etag, index) => `<Part><PartNumber>${index + 1}</PartNumber><ETag>${etag}</ETag></Part>`
    );
    const body = `<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`;
    await this.call('POST', { body: Buffer.from(body) });
  }

  async abort(): Promise<void> {
    const query = { uploadId: this.id };
    await this.client.complete('DELETE', this.key, { query, accept: ['NoSuchUpload'] });
  }

  private async call(method: string, call: ICall) {
    const query = { ...call.query, uploadId: this.id };
    const reply = await this.client.complete(method, this.key, {
      ...call,
      query,
      accept: DISTURBED
    });
    // Calls that take long report their failures inside a 200.
    const code = reply.code ?? errorCodeIn(reply.text);
    if (code) {
      throw DISTURBED.includes(code)
        ? new Overtaken(`${this.client.location.uri}/${this.key}`)
        : this.client.refusal(code);
    }
    return reply;
  }
}

/** In XML, servers give an ETag's quotes as they are, as numeric entities or not at all. */
function quoted(etag: string): string {
  return `"${etag.replace(/"|&#34;|&quot;/g, '')}"`;
}
