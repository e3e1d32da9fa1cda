import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A TCP relay in front of a real server, with which a test breaks the link to it. */
export class Relay {
  connections = 0;
  /** Carried in both directions together. */
  bytes = 0;
  private refusing = false;
  private unanswered: RegExp | null = null;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer(client => {
    this.connections += 1;
    if (this.refusing) {
      client.resetAndDestroy();
      return;
    }
    const upstream = connect(Number(this.behind.port), this.behind.hostname);
    const loseAnswer = (chunk: Buffer) => {
      if (this.unanswered?.test(chunk.toString('latin1'))) {
        client.off('data', loseAnswer);
        const hangUp = () => [client, upstream].forEach(end => end.destroy());
        upstream.unpipe().once('data', hangUp).resume();
      }
    };
    client.on('data', loseAnswer);
    for (const [from, to] of [
      [client, upstream],
      [upstream, client]
    ]) {
      this.sockets.add(from);
      from
        .on('error', () => to.destroy())
        .on('close', () => this.sockets.delete(from))
        .pipe(to);
      from.on('data', chunk => (this.bytes += chunk.length));
    }
  });

  private constructor(
    private readonly behind: URL,
    private readonly host: string
  ) {}

  /** It listens on the server's own address, or on another `host` that its certificate names. */
  static async before(url: string, host = new URL(url).hostname): Promise<Relay> {
    const relay = new Relay(new URL(url), host);
    await once(relay.server.listen(0, host), 'listening');
    return relay;
  }

  get url(): string {
    return `${this.behind.protocol}//${this.host}:${(this.server.address() as AddressInfo).port}`;
  }

  cut(): void {
    this.refusing = true;
    this.sockets.forEach(socket => socket.destroy());
  }

  /** Such requests arrive and take effect, but their connections break in place of an answer. */
  loseAnswers(to: RegExp): void {
    this.unanswered = to;
  }

  mend(): void {
    this.refusing = false;
    this.unanswered = null;
  }

  /** Open connections stay open and carry nothing more, as when a firewall forgets them. */
  silence(): void {
    this.sockets.forEach(socket => socket.unpipe().pause());
  }

  close(): void {
    this.cut();
    this.server.close();
  }
}
