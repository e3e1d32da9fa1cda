import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import * as z from 'zod';
import { SlipwayError } from '../../contract/errors';
import { type BlobRef, FORMAT_VERSION } from '../../contract/plan';
import { sha256 } from '../io/files';
import type { S3Store } from '../stores/s3';
import { Upload } from '../stores/s3-upload';
import { readRecord, writeMark } from '../stores/store';

/** A sweep starts no deletion later than this after its notice. */
const SWEEP_MS = 20_000;
/** An older notice is of a sweep that was killed. */
const NOTICE_MS = 60_000;
const AT_ONCE = 8;

const Use = z.object({ inputs: z.array(z.string()) });

export const inputKey = (hash: string) => `inputs/${hash.slice(0, 2)}/${hash}`;
export const attemptFolder = (name: string) => `attempts/${name}`;
const usesOf = (name: string) => `uses/${name}/`;

/**
 * Which attempts use which inputs, and the removal of the rest. S3 has no locks. So an attempt
 * writes its use and then looks for notices of sweeps, while a sweep writes its notice and then
 * looks for uses: one of the two always sees the other.
 */
export class InputCache {
  /** A use is named by its content, so it is read only once. */
  private readonly read = new Map<string, string[]>();

  constructor(
    private readonly store: S3Store,
    private readonly keepMs: number
  ) {}

  /** From its return until the attempt's folder is gone, no sweep removes these inputs. */
  async hold(name: string, blobs: BlobRef[], signal?: AbortSignal): Promise<void> {
    await writeMark(this.store, `${attemptFolder(name)}/held`);
    await this.note(name, [...new Set(blobs.map(blob => blob.sha256))].sort());
    const sweeping = async () =>
      (await this.store.entries('sweeps/'))
        .filter(({ ageMs }) => ageMs < NOTICE_MS)
        .map(({ key }) => key);
    // Sweeps that begin later see the use.
    for (let earlier = await sweeping(); earlier.length;) {
      await sleep(250);
      signal?.throwIfAborted();
      earlier = (await sweeping()).filter(key => earlier.includes(key));
    }
  }

  /** Inputs are kept from an attempt's end, however long it ran. */
  async renew(name: string): Promise<void> {
    for (const key of await this.store.list(usesOf(name))) {
      const inputs = await this.inputsOf(key);
      if (inputs?.length) {
        await this.note(name, inputs);
      }
    }
  }

  /** Removes what is no longer used. The uses of `dropped` go whatever their age. */
  async sweep(dropped?: string): Promise<void> {
    // Most sweeps find nothing, and so hold nobody up.
    let isDue = (await this.findWaste(dropped)).length > 0;
    while (isDue) {
      const notice = `sweeps/${randomBytes(8).toString('hex')}`;
      const deadline = Date.now() + SWEEP_MS;
      await writeMark(this.store, notice);
      try {
        const waste = await this.findWaste(dropped);
        let removed = 0;
        const limit = pLimit(AT_ONCE);
        const outcomes = await Promise.allSettled(
          waste.map(remove =>
            limit(async () => {
              if (Date.now() < deadline) {
                await remove();
                removed += 1;
              }
            })
          )
        );
        const failure = outcomes.find(outcome => outcome.status === 'rejected');
        if (failure) {
          throw failure.reason;
        }
        isDue = removed > 0 && removed < waste.length;
      } finally {
        await this.store.remove(notice);
      }
    }
  }

  private async findWaste(dropped?: string): Promise<(() => Promise<void>)[]> {
    const { store } = this;
    const [uses, inputs, uploads, notices, probes] = await Promise.all([
      store.entries('uses/'),
      store.list('inputs/'),
      Upload.under(store.client, 'inputs/'),
      store.entries('sweeps/'),
      store.entries('probes/')
    ]);
    const judged = await pLimit(AT_ONCE).map(uses, async ({ key, ageMs }) => {
      const name = key.split('/')[1];
      const isOld = name === dropped || ageMs >= this.keepMs;
      const isOver = isOld && !(await store.holdsAny(`${attemptFolder(name)}/`));
      return { key, isOver, inputs: isOver ? [] : await this.inputsOf(key) };
    });
    const needed = new Set(judged.flatMap(use => use.inputs ?? []).map(inputKey));
    // A use that cannot be read may name any input.
    const isUnused = (key: string) => !needed.has(key) && judged.every(use => use.inputs);
    const present = new Set(inputs);
    const keys = [
      ...judged.filter(use => use.isOver).map(use => use.key),
      ...inputs.filter(isUnused),
      ...[...notices, ...probes].filter(({ ageMs }) => ageMs >= NOTICE_MS).map(({ key }) => key)
    ];
    return [
      ...keys.map(key => () => store.remove(key)),
      ...uploads
        .filter(({ key }) => present.has(key) || isUnused(key))
        .map(upload => () => upload.abort())
    ];
  }

  private async note(name: string, inputs: string[]): Promise<void> {
    const record = JSON.stringify({ version: FORMAT_VERSION, inputs });
    const key = `${usesOf(name)}${sha256(record).slice(0, 16)}.json`;
    await this.store.write(key, Buffer.from(record));
    this.read.set(key, inputs);
  }

  /** Null if the use is damaged or from a newer version. */
  private async inputsOf(key: string): Promise<string[] | null> {
    try {
      const inputs = this.read.get(key) ?? (await readRecord(this.store, key, Use))?.inputs;
      if (inputs) {
        this.read.set(key, inputs);
      }
      return inputs ?? [];
    } catch (error) {
      if (error instanceof SlipwayError && error.code === 'invalid') {
        return null;
      }
      throw error;
    }
  }
}
