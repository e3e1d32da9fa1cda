import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { PLUGIN_ID } from '../../../src/contract/settings';
import { FolderStore } from '../../../src/gateway/stores/folder';
import { keysFromEnvironment, s3Location } from '../../../src/gateway/stores/location';
import { S3Store } from '../../../src/gateway/stores/s3';
import { API_SERVER, IMAGES, NODE_ADDRESS, Profile, S3 } from '../cluster';
import { Jupyter, writeSettings } from '../jupyter';
import { temporaryFolder } from '../notebooks';
import { Project, REPOSITORY, TESTBED } from '../project';
import { Relay } from '../relay';
import { SmallDisk } from '../small-disk';

const CLUSTER = String(Number(NODE_ADDRESS.split('.')[1]) - 80);
const STORE = 's3://faults';

/** The links are served by this process, so nothing here may block it for long. */
async function output(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { maxBuffer: 1 << 26 })).stdout;
}

/** Tries until it works, as it will once the other faults are over. */
export function eventually<T>(work: () => T | Promise<T>, interval = 250): Promise<T> {
  return vi.waitFor(work, { timeout: 200_000, interval });
}

/** A user's Jupyter server and namespace, with a handle on all that can break around them. */
export class Ground {
  /** What the cells have reported, one entry for each time that a step ran. */
  readonly executions: string[] = [];
  readonly stores: { local: FolderStore; cluster: S3Store };
  readonly project: Project;
  readonly homeDisk: SmallDisk;
  storeDisk!: SmallDisk;
  jupyter!: Jupyter;
  private readonly tokenFile = path.join(temporaryFolder(), 'token');
  private readonly tokens: { valid: string; expired: string };
  private readonly tally = createServer((request, response) => {
    this.executions.push(request.url!.slice(1));
    response.end();
  });

  private constructor(
    readonly profile: Profile,
    /** To the API server and to the store. Pods reach the store over its link too. */
    readonly links: Relay[]
  ) {
    // No token may be given less than ten minutes, but one ends with the object that it is bound to.
    profile.apply({ kind: 'Secret', metadata: { name: 'anchor' } });
    const bound = ['--bound-object-kind=Secret', '--bound-object-name=anchor'];
    this.tokens = {
      valid: profile.token('default-editor', '--duration=6h'),
      expired: profile.token('default-editor', ...bound)
    };
    profile.kubectl('delete', 'secret', 'anchor');
    this.useToken('valid');
    const user = { tokenFile: this.tokenFile };
    const KUBECONFIG = profile.kubeconfig({ server: links[0].url, user });
    this.project = new Project({}, { KUBECONFIG, ...S3, AWS_ENDPOINT_URL: links[1].url });
    writeSettings(this.project, PLUGIN_ID, {
      store: STORE,
      defaultImage: IMAGES.plain
    });
    this.homeDisk = new SmallDisk(this.project.home);
    this.stores = {
      local: new FolderStore(path.join(this.project.home, 'store')),
      cluster: new S3Store(s3Location(STORE, keysFromEnvironment(S3), S3))
    };
  }

  static async create(): Promise<Ground> {
    const links = await Promise.all(
      [API_SERVER, S3.AWS_ENDPOINT_URL].map(url => Relay.before(url))
    );
    const ground = new Ground(await Profile.create(), links);
    await once(ground.tally.listen(0, NODE_ADDRESS), 'listening');
    await ground.program('kill', 'minio');
    ground.storeDisk = new SmallDisk(path.join(TESTBED, 'clusters', CLUSTER, 's3'));
    await ground.program('revive', 'minio');
    ground.jupyter = await Jupyter.start(ground.project);
    await eventually(() => ground.stores.cluster.client.complete('PUT', null));
    const choice = { context: 'testbed', namespace: ground.profile.name };
    await ground.jupyter.call('POST', 'connection', choice);
    return ground;
  }

  get tallyUrl(): string {
    return `http://${NODE_ADDRESS}:${(this.tally.address() as AddressInfo).port}`;
  }

  async program(action: 'kill' | 'revive', name: 'kube-apiserver' | 'minio'): Promise<void> {
    await output(path.join(REPOSITORY, 'testbed', 'cluster.sh'), action, CLUSTER, name);
  }

  kubectl(...args: string[]): Promise<string> {
    return eventually(() => output('kubectl', ...this.profile.asAdmin, ...args));
  }

  useToken(which: 'valid' | 'expired'): void {
    writeFileSync(this.tokenFile, this.tokens[which]);
  }

  /** Gives MinIO its own disk back. */
  async remove(): Promise<void> {
    await this.jupyter.stop();
    this.links.forEach(link => link.close());
    this.tally.close();
    this.homeDisk.unmount();
    await this.program('kill', 'minio');
    this.storeDisk.unmount();
    await this.program('revive', 'minio');
    await eventually(() => this.stores.cluster.bucketNamed('runs').holdsAny(''));
    this.profile.remove();
  }
}
