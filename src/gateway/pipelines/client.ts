import { randomUUID } from 'node:crypto';
import { SlipwayError } from '../../contract/errors';
import { DEFAULT_EXPERIMENT, type IPage } from '../../contract/pipelines';
import type { IKfpExperiment, IKfpPipeline, IKfpRun, IKfpVersion } from '../../core/pipelines/api';
import { PipelinesError, unlessGone } from './faults';
import type { ICall, Transport } from './transport';

export const API = '/apis/v2beta1';
const LONGEST_NAME = 128;

export interface IPredicate {
  key: string;
  operation: 'IN' | 'EQUALS' | 'NOT_EQUALS' | 'IS_SUBSTRING';
  string_value?: string;
  string_values?: { values: string[] };
}

export interface IListing {
  /** A part of the name. */
  search?: string;
  /** At most 200. */
  limit?: number;
  cursor?: string;
  where?: IPredicate[];
}

export interface IServer {
  /** Such as `2.17.0`. */
  tag: string | null;
  multiUser: boolean;
}

export function equals(key: string, value: string): IPredicate {
  return { key, operation: 'EQUALS', string_value: value };
}

/** Calls on one namespace of Kubeflow Pipelines. */
export class PipelinesClient {
  readonly version: [major: number, minor: number] | null;

  constructor(
    readonly transport: Transport,
    readonly server: IServer,
    readonly namespace: string
  ) {
    const numbers = /^v?(\d+)\.(\d+)/.exec(server.tag ?? '');
    this.version = numbers && [Number(numbers[1]), Number(numbers[2])];
  }

  /** What requests name as their namespace. A standalone install knows of none. */
  get scope(): string | undefined {
    return this.server.multiUser ? this.namespace : undefined;
  }

  /** `path` is under /apis/v2beta1. */
  json<T>(method: string, path: string, call: ICall = {}): Promise<T> {
    return this.transport.json<T>(method, `${API}/${path.replace(/^\//, '')}`, call);
  }

  /** One page of the list at `path`, newest first. `field` is the reply's key for it. */
  async list<T>(
    path: string,
    field: string,
    { search, limit = 20, cursor, where = [] }: IListing,
    query: ICall['query'] = { namespace: this.scope }
  ): Promise<IPage<T>> {
    // The server hands the text to SQL's LIKE as it is.
    const pattern = search?.replace(/[\\%_]/g, '\\$&');
    const predicates = pattern
      ? [...where, { key: 'display_name', operation: 'IS_SUBSTRING', string_value: pattern }]
      : where;
    const reply = await this.json<{ next_page_token?: string; total_size?: number }>('GET', path, {
      query: {
        ...query,
        page_size: limit,
        page_token: cursor,
        sort_by: 'created_at desc',
        // It decodes the filter once more than the rest of the query.
        filter: predicates.length ? encodeURIComponent(JSON.stringify({ predicates })) : undefined
      }
    });
    const items = (reply as Record<string, T[] | undefined>)[field] ?? [];
    return { items, next: reply.next_page_token || null, total: reply.total_size ?? items.length };
  }

  /** Those that are not archived. */
  experiments(listing: IListing = {}): Promise<IPage<IKfpExperiment>> {
    const where = [...(listing.where ?? []), stored(false)];
    return this.list('experiments', 'experiments', { ...listing, where });
  }

  async createExperiment(name: string, description = ''): Promise<IKfpExperiment> {
    checkName('an experiment', name);
    const body = { display_name: name, description, namespace: this.scope };
    return this.json<IKfpExperiment>('POST', 'experiments', { body }).catch(
      taken(
        `There is already an experiment "${name}", perhaps archived; choose it, or another name.`
      )
    );
  }

  /** Finds or creates it. */
  async experimentId(name = ''): Promise<string> {
    const wanted = name.trim() || DEFAULT_EXPERIMENT;
    const find = async () => {
      const where = [equals('name', wanted)];
      return (await this.list<IKfpExperiment>('experiments', 'experiments', { where })).items.at(0);
    };
    const experiment =
      (await find()) ??
      // Another submit may create it in between.
      (await this.createExperiment(wanted).catch(
        async (error: unknown) => (await find()) ?? Promise.reject<IKfpExperiment>(error)
      ));
    if (experiment.storage_state === 'ARCHIVED') {
      throw new SlipwayError(
        'conflict',
        `The experiment "${wanted}" is archived; restore it in Kubeflow Pipelines, or choose another.`
      );
    }
    return experiment.experiment_id;
  }

  /** `shared` are those of no namespace, which only a multi-user install has. */
  async pipelines(listing: IListing & { shared?: boolean } = {}): Promise<IPage<IKfpPipeline>> {
    return listing.shared && !this.server.multiUser
      ? { items: [], next: null, total: 0 }
      : this.list('pipelines', 'pipelines', listing, listing.shared ? {} : undefined);
  }

  async pipelineNamed(name: string): Promise<IKfpPipeline | null> {
    return (await this.pipelines({ where: [equals('name', name)] })).items.at(0) ?? null;
  }

  versions(pipelineId: string, listing: IListing = {}): Promise<IPage<IKfpVersion>> {
    return this.list(`${at('pipelines', pipelineId)}/versions`, 'pipeline_versions', listing, {});
  }

  pipelineVersion(pipelineId: string, id: string): Promise<IKfpVersion | null> {
    return unlessGone(this.json('GET', `${at('pipelines', pipelineId)}/${at('versions', id)}`));
  }

  /** A new pipeline, or with `pipelineId` a new version of that one. `name` names what is new. */
  async publish(wanted: {
    name: string;
    yaml: string;
    description?: string;
    pipelineId?: string;
  }): Promise<{ pipelineId: string; versionId: string }> {
    const { name, yaml, description, pipelineId } = wanted;
    checkName(pipelineId ? 'a version' : 'a pipeline', name);
    if (pipelineId) {
      const query = { name, description, pipelineid: pipelineId };
      const version = await this.upload<IKfpVersion>('upload_version', query, yaml).catch(
        taken(`The pipeline already has a version "${name}"; choose another name.`)
      );
      return { pipelineId, versionId: version.pipeline_version_id };
    }
    const query = { name, description, namespace: this.scope };
    const { pipeline_id: id } = await this.upload<IKfpPipeline>('upload', query, yaml).catch(
      taken(
        `There is already a pipeline "${name}"; publish a new version of it, or choose another name.`
      )
    );
    const { items } = await this.versions(id, { limit: 1 });
    return { pipelineId: id, versionId: items[0].pipeline_version_id };
  }

  /** Without `archived`, both kinds. */
  runs(
    listing: IListing & { experiment?: string; recurringRun?: string; archived?: boolean } = {}
  ): Promise<IPage<IKfpRun>> {
    const { experiment, recurringRun, archived } = listing;
    const where = [
      ...(listing.where ?? []),
      ...(recurringRun ? [equals('recurring_run_id', recurringRun)] : []),
      ...(archived === undefined ? [] : [stored(archived)])
    ];
    const query = { namespace: this.scope, experiment_id: experiment };
    return this.list('runs', 'runs', { ...listing, where }, query);
  }

  run(id: string): Promise<IKfpRun | null> {
    return unlessGone(this.json('GET', at('runs', id)));
  }

  async act(id: string, action: 'terminate' | 'retry' | 'archive' | 'unarchive'): Promise<void> {
    await this.json('POST', `${at('runs', id)}:${action}`);
  }

  /** A run that has ended or is gone is left as it is. */
  async terminate(id: string): Promise<void> {
    await this.act(id, 'terminate').catch(async (error: unknown) => {
      const run =
        error instanceof PipelinesError && error.code !== 'forbidden' && (await this.run(id));
      const isOver =
        run === null || (run && /SUCCEEDED|FAILED|CANCEL|SKIPPED/.test(run.state ?? ''));
      return isOver ? undefined : Promise.reject(error);
    });
  }

  /** A run that is gone already is no fault. */
  async deleteRun(id: string): Promise<void> {
    await unlessGone(this.json('DELETE', at('runs', id)));
  }

  private upload<T>(route: string, query: ICall['query'], yaml: string): Promise<T> {
    const boundary = randomUUID();
    const body = Buffer.from(
      `--${boundary}\r\nContent-Disposition: form-data; name="uploadfile"; filename="pipeline.yaml"\r\n\r\n${yaml}\r\n--${boundary}--\r\n`
    );
    const contentType = `multipart/form-data; boundary=${boundary}`;
    return this.json<T>('POST', `pipelines/${route}`, { query, body, contentType }).catch(
      async (error: unknown) => {
        // These routes answer a bad token with a plain 400; a list tells what is wrong with it.
        await this.experiments({ limit: 1 });
        const isMute =
          error instanceof PipelinesError &&
          error.status === 400 &&
          /^Failed to create a pipeline( version)?$/.test(error.detail);
        throw isMute
          ? new SlipwayError(
              'forbidden',
              `Kubeflow Pipelines refused the upload and gave no reason; check that this account may create pipelines in "${this.namespace}".`
            )
          : error;
      }
    );
  }
}

function at(collection: string, id: string): string {
  return `${collection}/${encodeURIComponent(id)}`;
}

function stored(archived: boolean): IPredicate {
  return {
    key: 'storage_state',
    operation: archived ? 'EQUALS' : 'NOT_EQUALS',
    string_value: 'ARCHIVED'
  };
}

function checkName(what: string, name: string): void {
  if (Buffer.byteLength(name) > LONGEST_NAME) {
    throw new SlipwayError(
      'invalid',
      `The name of ${what} may have at most ${LONGEST_NAME} bytes; shorten it.`
    );
  }
}

function taken(message: string): (error: unknown) => never {
  return error => {
    const isTaken =
      error instanceof PipelinesError &&
      (error.code === 'conflict' || /already exist/i.test(error.detail));
    throw isTaken ? new SlipwayError('conflict', message) : error;
  };
}
