import * as z from 'zod';

export const KUBEFLOW_SECRET = 'mlpipeline-minio-artifact';
export const LAUNCHER_CONFIG_MAP = 'kfp-launcher';
const STOCK_ENDPOINTS = ['http://seaweedfs.kubeflow:9000', 'http://minio-service.kubeflow:9000'];
const STOCK_BUCKET = 'mlpipeline';

export interface ISecretKeys {
  name: string;
  accessKey: string;
  secretKey: string;
}

export interface IKubeflowStore {
  uri: string;
  /** To be tried in this order. */
  endpoints: string[];
  region: string;
  secret: ISecretKeys;
}

const Provider = z.object({
  endpoint: z.string().optional(),
  region: z.string().optional(),
  disableSSL: z.union([z.boolean(), z.string()]).optional(),
  credentials: z
    .object({
      secretRef: z
        .object({ secretName: z.string(), accessKeyKey: z.string(), secretKeyKey: z.string() })
        .optional()
    })
    .optional()
});
const Providers = z
  .record(z.string(), z.object({ default: Provider.optional() }).catch({}))
  .catch({});

/** Where to keep our objects in the store of Kubeflow Pipelines; null if that is not S3. */
export function kubeflowStore(
  namespace: string,
  pipelineRoot: string | undefined,
  providers: unknown
): IKubeflowStore | null {
  const root = /^(minio|s3):\/\/([^/?]+)([^?]*)\??(.*)$/.exec(
    pipelineRoot?.trim() || `minio://${STOCK_BUCKET}`
  );
  if (!root) {
    return null;
  }
  const [, scheme, bucket, folder, search] = root;
  const query = Object.fromEntries(new URLSearchParams(search));
  const provider = { ...Providers.parse(providers)[scheme]?.default, ...Provider.parse(query) };
  const secret = provider.credentials?.secretRef;
  const region = provider.region || 'us-east-1';
  const protocol = String(provider.disableSSL) === 'true' ? 'http' : 'https';
  const named = provider.endpoint?.replace(/^(?!https?:\/\/)/, `${protocol}://`);
  return {
    // A profile's key may write only under private-artifacts/<namespace>. Elsewhere we stay
    // inside the pipeline root, under a name that no pipeline can have.
    uri:
      bucket === STOCK_BUCKET
        ? `s3://${bucket}/private-artifacts/${namespace}/slipway`
        : `s3://${bucket}${folder.replace(/\/$/, '')}/_slipway/${namespace}`,
    endpoints: named ? [named] : scheme === 'minio' ? STOCK_ENDPOINTS : [awsEndpoint(region)],
    region,
    secret: {
      name: secret?.secretName ?? KUBEFLOW_SECRET,
      accessKey: secret?.accessKeyKey ?? 'accesskey',
      secretKey: secret?.secretKeyKey ?? 'secretkey'
    }
  };
}

export function awsEndpoint(region: string): string {
  return `https://s3.${region}.amazonaws.com`;
}
