import * as z from 'zod';

export const BlobRef = z.object({ sha256: z.string().regex(/^[0-9a-f]{64}$/), size: z.int() });
export type BlobRef = z.infer<typeof BlobRef>;
