import { randomBytes } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { BlobRef } from '../../src/contract/plan';
import { type IAttempt, keys } from '../../src/core/store/layout';
import { Exchange } from '../../src/gateway/burst/exchange';
import { FolderStore } from '../../src/gateway/stores/folder';
import type { IStore } from '../../src/gateway/stores/store';
import { S3 } from './cluster';
import { type Files, temporaryFolder } from './notebooks';
import { Project, RUNNER } from './project';
import { Relay } from './relay';

/** A cell that does nothing at home, and in a burst what the test gives it. */
export const THERE = 'import os\nexec(os.environ.get("THERE", ""))';

export interface IHome {
  store: IStore;
  attempt: IAttempt;
  blobs: BlobRef[];
}

/** Runs `n.ipynb` on this machine, which leaves all that its step at `position` starts from. */
export async function rehearse(
  files: Files,
  position: number,
  ...options: string[]
): Promise<IHome> {
  const project = new Project(files);
  await project.output('run', 'n.ipynb', ...options);
  const record = project.stored().find(file => file.endsWith('/run.json'))!;
  const store = new FolderStore(record.slice(0, record.lastIndexOf('/v1/')));
  const { id, plan } = JSON.parse(readFileSync(record, 'utf8'));
  const { steps } = JSON.parse(await textIn(store, keys.blob(plan.sha256)));
  const blobs = (await store.list('v1/blobs/')).map(key => ({
    sha256: path.basename(key),
    size: readFileSync(path.join(store.uri, key)).length
  }));
  return { store, attempt: { run: id, step: steps[position].id, attempt: 1 }, blobs };
}

async function textIn(store: IStore, key: string): Promise<string> {
  const chunks = await store.read(key);
  return chunks ? (await buffer(chunks)).toString() : '';
}

/** An attempt in an exchange, whose runners are plain processes that reach it through a relay. */
export class Outpost {
  readonly top = temporaryFolder();
  readonly folder: IStore;
  readonly exchange: Exchange;
  private readonly uri = `s3://runs/outpost-${randomBytes(4).toString('hex')}`;

  private constructor(
    readonly home: IHome,
    readonly relay: Relay,
    private readonly endpoint = relay.url
  ) {
    const location = {
      uri: this.uri,
      endpoint: S3.AWS_ENDPOINT_URL,
      region: 'us-east-1',
      accessKey: S3.AWS_ACCESS_KEY_ID,
      secretKey: S3.AWS_SECRET_ACCESS_KEY,
      keysFrom: 'the testbed'
    };
    this.exchange = new Exchange(location, { remoteEndpoint: endpoint, keepInputsMs: 0 });
    this.folder = this.exchange.folder(home.attempt);
  }

  /** `endpoint` leads to the store instead of the relay. */
  static async prepare(home: IHome, endpoint?: string): Promise<Outpost> {
    const outpost = new Outpost(home, await Relay.before(S3.AWS_ENDPOINT_URL), endpoint);
    const { exchange, folder, relay } = outpost;
    const { store, attempt, blobs } = home;
    onTestFinished(async () => {
      relay.close();
      await exchange.forget(attempt);
    });
    await exchange.send(attempt, store, blobs);
    for (const key of [keys.run(attempt.run), keys.order(attempt)]) {
      await folder.write(key, Buffer.from(await textIn(store, key)));
    }
    await outpost.grant();
    outpost.giveKeys(await exchange.keysFor(attempt));
    return outpost;
  }

  grant(withheld: BlobRef[] = []): Promise<void> {
    const { attempt, blobs } = this.home;
    const granted = blobs.filter(blob => !withheld.includes(blob));
    return this.exchange.grant(
      attempt,
      granted,
      withheld.map(blob => blob.sha256)
    );
  }

  /** At once, as a kubelet does. */
  giveKeys(fields: object): void {
    writeFileSync(path.join(this.top, 'draft'), JSON.stringify(fields));
    renameSync(path.join(this.top, 'draft'), path.join(this.top, 'keys.json'));
  }

  start(code: string, settings: Record<string, string> = {}, env: NodeJS.ProcessEnv = {}) {
    const all = {
      STORE: this.folder.uri,
      ENDPOINT: this.endpoint,
      REGION: 'us-east-1',
      BURST: path.join(this.top, 'keys.json'),
      SCRATCH: temporaryFolder(),
      ECHO: '1',
      ...settings
    };
    const named = Object.entries(all).map(([name, value]) => [`SLIPWAY_RUNNER_${name}`, value]);
    const pod = new Project({}, { ...Object.fromEntries(named), THERE: code, ...env });
    const { run, step, attempt } = this.home.attempt;
    const started = pod.start('python', [RUNNER, 'step', run, step, String(attempt)]);
    onTestFinished(() => void started.child.kill('SIGKILL'));
    return started;
  }

  /** One of a training's pods. */
  startMember(position: number, code: string, settings: Record<string, string> = {}) {
    const own = { KIND: 'job', ADDRESS: '127.0.0.1', ...settings };
    return this.start(code, own, { JOB_COMPLETION_INDEX: String(position) });
  }

  /** From now on the link breaks, and is back at once, whenever it has carried this much. */
  cutEvery(bytes: number): void {
    const { relay } = this;
    let last = relay.bytes;
    const timer = setInterval(() => {
      if (relay.bytes - last > bytes) {
        last = relay.bytes;
        relay.cut();
        relay.mend();
      }
    }, 1);
    onTestFinished(() => clearInterval(timer));
  }

  text(key: string): Promise<string> {
    return textIn(this.folder, key);
  }

  async result(rank = 0) {
    return JSON.parse((await this.text(keys.result(this.home.attempt, rank))) || 'null');
  }

  async journal(): Promise<string> {
    return this.text(keys.blob((await this.result()).journal.sha256));
  }
}
