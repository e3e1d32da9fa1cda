/** The records of ML Metadata. Ids are 64-bit numbers, so they are kept as text. */

export interface IMetadataNode {
  id: string;
  name: string;
  /** Such as `system.Model` or `system.ContainerExecution`. */
  type: string;
  /** Its custom properties. Whoever runs a pipeline can write them. */
  properties: Record<string, unknown>;
  created: number;
  updated: number;
}

/** A run's: its name is the run's id. */
export type IMetadataContext = IMetadataNode;

export interface IMetadataArtifact extends IMetadataNode {
  uri: string;
}

export const EXECUTION_STATES = [
  'UNKNOWN',
  'NEW',
  'RUNNING',
  'COMPLETE',
  'FAILED',
  'CACHED',
  'CANCELED'
] as const;

export interface IMetadataExecution extends IMetadataNode {
  state: (typeof EXECUTION_STATES)[number];
}

export interface IMetadataEvent {
  artifact: string;
  execution: string;
  direction: 'input' | 'output';
  /** The name of the input or output. */
  port: string;
}

/** All that one run of Pipelines recorded. */
export interface IRunMetadata {
  executions: IMetadataExecution[];
  events: IMetadataEvent[];
  artifacts: IMetadataArtifact[];
}

export const METRICS_TYPE = 'system.Metrics';

/** The bucket and key of a URI on S3. What it says of a server is not taken. */
export function objectAt(uri: string): { bucket: string; key: string } | null {
  const [, bucket, key] = /^(?:minio|s3):\/\/([a-z0-9][a-z0-9.-]*)\/([^?]+)/.exec(uri) ?? [];
  return key && !key.split('/').includes('..') ? { bucket, key } : null;
}

/** What a step said about an artifact, without Pipelines' own notes and wrappers. */
export function userMetadata({ properties }: IMetadataArtifact): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(properties)
      .filter(([name]) => name !== 'display_name' && name !== 'store_session_info')
      .map(([name, value]) => {
        const wrapped = value as { list?: unknown; struct?: unknown } | null;
        return [name, wrapped?.list ?? wrapped?.struct ?? value];
      })
  );
}
