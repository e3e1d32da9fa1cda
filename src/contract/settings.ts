import * as z from 'zod';

const Field = z.string().trim().default('');

/** The extension's settings. schema/plugin.json describes them to JupyterLab. */
export const Settings = z.object({
  defaultImage: Field,
  store: Field,
  s3Endpoint: Field,
  s3PodEndpoint: Field,
  s3Region: Field,
  s3Secret: Field
});
export type Settings = z.infer<typeof Settings>;
