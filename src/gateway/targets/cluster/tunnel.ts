import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import tls from 'node:tls';
import { messageOf, SlipwayError } from '../../../contract/errors';
import { leadingTo } from '../../../core/kubernetes/porter-job';
import type { IHost } from '../../host/host';
import { NETWORK_FAULTS } from '../../io/http';
import { memoize } from '../../io/memo';
import { addressOf, faultReaching } from '../../io/reach';
import { connectingBy } from '../../kubernetes/port-forward';
import type { IDetour, IS3Location, IWay } from '../../stores/location';
import { tlsOptions } from '../../stores/s3-client';
import type { Namespace } from './namespace';
import { Porter } from './porter';

const GREETING_MS = 9500;
/** How long it is believed that a pod is needed. */
const RECONSIDER_MS = 60_000;

export interface ITunnelPlan {
  location: IS3Location;
  /** As pods name the server. Several are the names that it has in different releases. */
  endpoints: string[];
  /** Whether a refused connection means that it is not for this machine, rather than down. */
  evenIfRefused: boolean;
  /** The direct way has just been tried. */
  isOnlyWay?: boolean;
  /** The error for a server that pods cannot reach either. */
  explain(fault: string): SlipwayError;
}

/** The way to an S3 server through a porter, which is taken only while there is no direct one. */
export class Tunnel implements IDetour {
  readonly porter: Porter;
  /** The one that answered pods, if one has. */
  private found: string | null;
  private readonly agent: http.Agent;
  private decidedAt = 0;
  private lookedAt = 0;
  private wasTaken = false;

  constructor(
    host: IHost,
    namespace: Namespace,
    private readonly plan: ITunnelPlan
  ) {
    const { location, endpoints } = plan;
    this.found = endpoints.length === 1 ? endpoints[0] : null;
    this.porter = new Porter(host, namespace, {
      uri: location.uri,
      identity: [...endpoints].sort().join(' '),
      duty: leadingTo(endpoints),
      probe: () => this.probe()
    });
    const Agent = endpoints[0].startsWith('https:') ? https.Agent : http.Agent;
    this.agent = connectingBy(new Agent({ keepAlive: true, maxFreeSockets: 16 }), () =>
      this.open()
    );
  }

  /** The address that pods are to use. Until a pod has tried, it may be a guess. */
  get endpoint(): string {
    return this.found ?? this.plan.endpoints[0];
  }

  get isGuess(): boolean {
    return !this.found;
  }

  /** Take up what an earlier process found. */
  async recall(): Promise<void> {
    const { endpoint = '' } = await this.porter.notes.read();
    this.found ??= this.plan.endpoints.includes(endpoint) ? endpoint : null;
  }

  async way(): Promise<IWay | null> {
    void this.leaveIfNeedless();
    return (await this.isNeeded()) ? { origin: new URL(this.endpoint), agent: this.agent } : null;
  }

  reconsider(): void {
    this.isNeeded.forget();
  }

  async wake(image?: string): Promise<void> {
    if (this.porter.isMissed && Date.now() - this.decidedAt > RECONSIDER_MS) {
      this.reconsider();
    }
    if (await this.isNeeded()) {
      await this.porter.wake(image);
    }
  }

  /** Why the last wake failed. */
  get failure(): SlipwayError | null {
    return (this.wasTaken && this.porter.failure?.error) || null;
  }

  /** A short outage must not send all through the pod for good. No request waits for this. */
  private async leaveIfNeedless(): Promise<void> {
    if (this.wasTaken && !this.plan.isOnlyWay && Date.now() - this.lookedAt > RECONSIDER_MS) {
      this.lookedAt = Date.now();
      if ((await faultReaching(this.plan.location.endpoint)) === null) {
        this.reconsider();
      }
    }
  }

  private readonly isNeeded = memoize(async () => {
    const { location, evenIfRefused, isOnlyWay } = this.plan;
    const fault = isOnlyWay ? 'no way' : await faultReaching(location.endpoint);
    const isDown = fault === NETWORK_FAULTS.ECONNREFUSED && !evenIfRefused;
    this.decidedAt = this.lookedAt = Date.now();
    return (this.wasTaken = fault !== null && !isDown);
  });

  /** A connection that is kept open would have been closed with the pod. */
  private async probe(): Promise<void> {
    const kept = Object.values(this.agent.freeSockets).flat();
    if (this.porter.isMissed || !kept.some(socket => socket && !socket.destroyed)) {
      (await this.greeted()).destroy();
    }
  }

  private async open(): Promise<Duplex> {
    const socket = await this.greeted();
    const url = new URL(this.endpoint);
    if (url.protocol !== 'https:') {
      return socket;
    }
    const { host } = addressOf(url);
    const servername = isIP(host) ? undefined : host;
    return tls.connect({ ...tlsOptions(this.plan.location), socket, host, servername });
  }

  private async greeted(): Promise<Duplex> {
    let socket: Duplex | undefined;
    let greeting: { endpoint?: string; fault?: string };
    try {
      socket = await this.porter.connect();
      greeting = JSON.parse(await firstLine(socket));
    } catch (error) {
      socket?.destroy();
      throw error instanceof SlipwayError ? error : this.porter.asleep(messageOf(error));
    }
    const { endpoint = '', fault = 'it leads elsewhere' } = greeting;
    if (!this.plan.endpoints.includes(endpoint)) {
      socket.destroy();
      throw this.plan.explain(fault);
    }
    if (this.found !== endpoint) {
      this.found = endpoint;
      await this.porter.notes.add({ endpoint });
    }
    return socket;
  }
}

/** Nothing follows it until this side has spoken. */
function firstLine(socket: Duplex): Promise<string> {
  return new Promise((resolve, reject) => {
    let line = '';
    const end = (error?: Error) => {
      clearTimeout(timer);
      socket.off('readable', read).off('error', end).off('end', closed).off('close', closed);
      return error ? reject(error) : resolve(line);
    };
    const closed = () => end(new Error('it closed the connection'));
    const read = () => {
      line += (socket.read() as Buffer | null)?.toString() ?? '';
      return line.endsWith('\n') && end();
    };
    const timer = setTimeout(() => end(new Error('it keeps silent')), GREETING_MS);
    socket.on('readable', read).on('error', end).on('end', closed).on('close', closed);
  });
}
