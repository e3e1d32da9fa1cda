import { messageOf, SlipwayError } from '../../contract/errors';
import {
  EXECUTION_STATES,
  type IMetadataArtifact,
  type IMetadataContext,
  type IMetadataEvent,
  type IMetadataExecution,
  type IMetadataNode,
  type IRunMetadata
} from '../../core/pipelines/metadata';
import type { Channel } from './channel';
import { encode, type IFields, Message, structOf } from './wire';

const SERVICE = '/ml_metadata.MetadataStoreService';
/** The most that the server gives on one page. */
const PAGE = 100;
const RUN_TYPE = 'system.PipelineRun';
/** After a failure, so that a silent service slows down only one request in so long. */
const REST_MS = 15_000;
const DIRECTIONS: Record<number, IMetadataEvent['direction'] | undefined> = {
  3: 'input',
  4: 'output'
};

/**
 * Reads ML Metadata, and never writes. The service knows no users or namespaces,
 * so a caller starts only from a run that the API of Pipelines has let the user see.
 * Field numbers are those of metadata_store.proto and metadata_store_service.proto.
 */
export class MetadataStore {
  private failure: { error: SlipwayError; until: number } | null = null;

  /** `explain` words a failure, given its cause. */
  constructor(
    private readonly channel: Channel,
    private readonly explain: (cause: string) => string
  ) {}

  /** Null until the run's first pod has made it. */
  async runNamed(run: string): Promise<IMetadataContext | null> {
    const reply = await this.call('GetContextByTypeAndName', { 1: RUN_TYPE, 2: run });
    return reply.has(1) ? contextOf(reply.message(1)) : null;
  }

  /** Oldest first, and of any namespace. */
  async runsOf(node: 'Artifact' | 'Execution', id: string): Promise<IMetadataContext[]> {
    const reply = await this.call(`GetContextsBy${node}`, { 1: BigInt(id) });
    return reply
      .messages(1)
      .map(contextOf)
      .filter(({ type }) => type === RUN_TYPE)
      .sort(byId);
  }

  /** Oldest first, and of any namespace. */
  async artifactsAt(uri: string): Promise<IMetadataArtifact[]> {
    return (await this.call('GetArtifactsByURI', { 2: uri }))
      .messages(1)
      .map(artifactOf)
      .sort(byId);
  }

  async executionsIn(context: string): Promise<IMetadataExecution[]> {
    return (await this.pages('GetExecutionsByContext', context)).map(execution => ({
      ...nodeOf(execution, { name: 6, type: 7, created: 8, updated: 9 }),
      state: EXECUTION_STATES.at(execution.number(3)) ?? 'UNKNOWN'
    }));
  }

  /** Those that the run read or made. `type` is one of ours, since it goes into a query as it is. */
  async artifactsIn(context: string, type?: string): Promise<IMetadataArtifact[]> {
    const filter = type && `type = '${type}'`;
    return (await this.pages('GetArtifactsByContext', context, filter)).map(artifactOf);
  }

  async artifacts(ids: string[]): Promise<IMetadataArtifact[]> {
    return (await this.byIds('GetArtifactsByID', ids)).map(artifactOf);
  }

  async eventsOf(executions: string[]): Promise<IMetadataEvent[]> {
    return (await this.byIds('GetEventsByExecutionIDs', executions)).flatMap(event => {
      const direction = DIRECTIONS[event.number(4)];
      const port = event.message(3).messages(1).at(0)?.text(2) ?? '';
      return direction ? { artifact: event.id(1), execution: event.id(2), direction, port } : [];
    });
  }

  async whole(context: string): Promise<IRunMetadata> {
    const executions = await this.executionsIn(context);
    const events = await this.eventsOf(executions.map(({ id }) => id));
    const artifacts = await this.artifacts([...new Set(events.map(({ artifact }) => artifact))]);
    return { executions, events, artifacts };
  }

  private async pages(method: `Get${string}`, context: string, filter?: string) {
    const found: Message[] = [];
    let token: string | undefined;
    do {
      const byRisingId = { 1: 3, 2: 1 };
      const options = { 1: PAGE, 2: byRisingId, 3: token, 4: filter };
      const reply = await this.call(method, { 1: BigInt(context), 2: options });
      found.push(...reply.messages(1));
      token = reply.text(2);
    } while (token);
    return found;
  }

  private async byIds(method: `Get${string}`, ids: string[]): Promise<Message[]> {
    const found: Message[][] = [];
    for (let start = 0; start < ids.length; start += PAGE) {
      const reply = await this.call(method, { 1: ids.slice(start, start + PAGE).map(BigInt) });
      found.push(reply.messages(1));
    }
    return found.flat();
  }

  private async call(method: `Get${string}`, request: IFields): Promise<Message> {
    if (this.failure && Date.now() < this.failure.until) {
      throw this.failure.error;
    }
    try {
      return new Message(await this.channel(`${SERVICE}/${method}`, encode(request)));
    } catch (cause) {
      const error =
        cause instanceof SlipwayError
          ? cause
          : new SlipwayError('unreachable', this.explain(messageOf(cause)));
      this.failure = { error, until: Date.now() + REST_MS };
      throw error;
    }
  }
}

function contextOf(context: Message): IMetadataContext {
  return nodeOf(context, { name: 3, type: 6, created: 7, updated: 8 });
}

function byId(a: IMetadataNode, b: IMetadataNode): number {
  return Number(BigInt(a.id) - BigInt(b.id));
}

function artifactOf(artifact: Message): IMetadataArtifact {
  return {
    ...nodeOf(artifact, { name: 7, type: 8, created: 9, updated: 10 }),
    uri: artifact.text(3)
  };
}

function nodeOf(
  node: Message,
  fields: Record<'name' | 'type' | 'created' | 'updated', number>
): IMetadataNode {
  return {
    id: node.id(1),
    name: node.text(fields.name),
    type: node.text(fields.type),
    properties: node.map(5, valueOf),
    created: node.number(fields.created),
    updated: node.number(fields.updated)
  };
}

function valueOf(value: Message): unknown {
  if (value.has(1) || value.has(2)) {
    return value.number(value.has(1) ? 1 : 2);
  }
  if (value.has(3)) {
    return value.text(3);
  }
  if (value.has(4)) {
    return structOf(value.message(4));
  }
  return value.has(6) ? value.number(6) !== 0 : null;
}
