import type { Request } from '../../contract/operations';
import type { Quota, Resources, ResourcesEvent, Topic } from '../../contract/resources';
import type { Client } from '../client/client';
import { wasUnfolded } from '../common/folds';
import { Model } from '../common/model';
import type { ConnectionModel } from '../connection/model';

/** A job that a form is open for. */
interface IEdited {
  name: string;
  draft: Request<'share'>;
}

interface IResourcesState {
  /** Null until the gateway has told it. */
  quota: Quota | null;
  resources: Resources | null;
  /** Counts the changes of each topic that must be asked for. */
  revisions: Partial<Record<Topic, number>>;
  edited: IEdited | null;
  /** Of the sidebar's section. */
  open: boolean;
  /** Counts the requests to bring that section into view. */
  shown: number;
}

/** The connected namespace, as the gateway's watches show it. */
export class ResourcesModel extends Model<IResourcesState> {
  private readonly followers = new Set<{ topic: Topic }>();
  private readonly forms = new Map<object, IEdited & { rank: number }>();
  private listener: string | null = null;
  private told = '';
  private telling = Promise.resolve();

  constructor(
    private readonly client: Client,
    connection: ConnectionModel
  ) {
    super({
      quota: null,
      resources: null,
      revisions: {},
      edited: null,
      open: wasUnfolded('resources') ?? true,
      shown: 0
    });
    let place = 'null';
    connection.subscribe(() => {
      const chosen = JSON.stringify(connection.state.connection?.chosen ?? null);
      if (chosen !== place) {
        place = chosen;
        this.update({ quota: null, resources: null });
      }
    });
  }

  /** A new stream of events follows nothing yet. */
  opened(listener: string): void {
    this.listener = listener;
    this.tell();
  }

  apply(event: ResourcesEvent): void {
    if (event.type === 'changed') {
      const { revisions } = this.state;
      this.update({
        revisions: { ...revisions, [event.topic]: (revisions[event.topic] ?? 0) + 1 }
      });
    } else {
      this.update(event.type === 'quota' ? { quota: event.quota } : { resources: event.resources });
    }
  }

  /** Hear of a topic until the result is called. */
  follow(topic: Topic): () => void {
    const follower = { topic };
    this.followers.add(follower);
    this.tell();
    return () => {
      this.followers.delete(follower);
      this.tell();
    };
  }

  /** Of several forms, the gauges show the one with the highest rank. */
  setEdited(form: object, edited: (IEdited & { rank: number }) | null): void {
    if (edited) {
      this.forms.set(form, edited);
    } else {
      this.forms.delete(form);
    }
    const first = [...this.forms.values()].sort((a, b) => b.rank - a.rank).at(0) ?? null;
    if (first !== this.state.edited) {
      this.update({ edited: first });
    }
  }

  /** One request at a time, so that the last word stands. */
  private tell(): void {
    this.telling = this.telling.then(async () => {
      const { listener } = this;
      const topics = [...new Set([...this.followers].map(({ topic }) => topic))].sort();
      const told = JSON.stringify([listener, topics]);
      if (listener && told !== this.told && !document.hidden) {
        this.told = told;
        if (!topics.includes('resources')) {
          this.update({ resources: null });
        }
        // It fails only with its stream, and the next stream is told anew.
        await this.client.call('followTopics', { listener, topics }).catch(() => undefined);
      }
    });
  }
}
