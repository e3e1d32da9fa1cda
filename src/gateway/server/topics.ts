import { SlipwayError } from '../../contract/errors';
import type { ResourcesEvent, Topic } from '../../contract/resources';
import type { NamespaceView } from '../resources/view';

interface IStream {
  send(event: ResourcesEvent): void;
  topics: Topic[];
  stops: Map<Topic, () => void>;
}

/** What each open stream of events follows. A hidden tab closes its stream, and so follows nothing. */
export class Topics {
  private readonly streams = new Map<string, IStream>();
  private view: NamespaceView | null = null;

  open(listener: string, send: IStream['send']): () => void {
    const stream: IStream = { send, topics: [], stops: new Map() };
    this.streams.set(listener, stream);
    return () => {
      this.bind(stream, []);
      if (this.streams.get(listener) === stream) {
        this.streams.delete(listener);
      }
    };
  }

  follow(listener: string, topics: Topic[]): void {
    const stream = this.streams.get(listener);
    if (!stream) {
      throw new SlipwayError('not-found', 'No stream of events has that listener; open one first.');
    }
    stream.topics = topics;
    this.bind(stream, topics);
  }

  /** The streams go on with the same topics in another namespace. */
  use(view: NamespaceView | null): void {
    if (view !== this.view) {
      this.view = view;
      for (const stream of this.streams.values()) {
        this.bind(stream, []);
        this.bind(stream, stream.topics);
      }
    }
  }

  private bind({ send, stops }: IStream, topics: Topic[]): void {
    for (const [topic, stop] of stops) {
      if (!topics.includes(topic)) {
        stop();
        stops.delete(topic);
      }
    }
    for (const topic of topics) {
      if (this.view && !stops.has(topic)) {
        stops.set(topic, this.view.feeds[topic].listen(send));
      }
    }
  }
}
