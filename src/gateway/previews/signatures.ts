import type { ImageType } from '../../contract/previews';

type Signature =
  | ImageType
  | 'gzip'
  | 'zip'
  | 'parquet'
  | 'arrow'
  | 'npy'
  | 'safetensors'
  | 'torch'
  | 'pickle'
  | 'hdf5'
  | 'pdf'
  | 'compressed';

/* eslint-disable no-control-regex -- These match bytes. */
const SIGNATURES: [Signature, RegExp][] = [
  // It begins with a length, which may look like any short signature.
  ['safetensors', /^.{4}\0{4}\{\s*["}]/s],
  ['image/png', /^\x89PNG\r\n/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
  ['image/bmp', /^BM.{4}\0{4}/s],
  ['gzip', /^\x1f\x8b\x08/],
  ['zip', /^PK(\x03\x04|\x05\x06)/],
  // The header of a CSV file may begin with PAR1 too.
  ['parquet', /^PAR[1E].{0,8}[\0-\x08\x0e-\x1f]/s],
  ['arrow', /^ARROW1\0/],
  ['npy', /^\x93NUMPY/],
  ['torch', /^\x80\x02\x8a\x0a\x6c\xfc\x9c\x46/],
  ['pickle', /^\x80[\x02-\x05]/],
  ['hdf5', /^\x89HDF\r\n/],
  ['pdf', /^%PDF-/],
  ['compressed', /^(BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18)/]
];
/* eslint-enable no-control-regex */

export function signatureOf(start: Buffer): Signature | null {
  const bytes = start.toString('latin1', 0, 32);
  return SIGNATURES.find(([, pattern]) => pattern.test(bytes))?.[0] ?? null;
}
