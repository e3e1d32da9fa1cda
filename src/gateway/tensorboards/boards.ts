import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Secret } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import type { BoardRequest } from '../../contract/tensorboards';
import type { IStoreAccess } from '../../core/kubernetes/step-pod';
import { keys } from '../../core/store/layout';
import { UNSIZED } from '../../core/tensorboards/describe';
import { RUN_ANNOTATION, type Tensorboard } from '../../core/tensorboards/kind';
import {
  BOARD_POD,
  REGION_VARIABLE,
  toPodDefault,
  toTensorboard
} from '../../core/tensorboards/manifest';
import { boardProblems, onVolume } from '../../core/tensorboards/request';
import { tolerating } from '../kubernetes/client';
import { ManagedObjects, ownedBy } from '../managed/objects';
import { requireFreeService } from '../managed/room';
import { hasMode, nodeHolding, requireClaim } from '../targets/cluster/claims';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { KEY_SPELLINGS } from '../targets/cluster/find-store';
import { findRoom } from '../targets/cluster/room';

/** A pod that was being admitted while the PodDefault was made is listed by then. */
const ADMISSION_MS = 500;

type Settings = IStoreAccess['settings'];

/** Creates and deletes the TensorBoards of Kubeflow's controller. */
export class Boards {
  readonly objects: ManagedObjects<Tensorboard>;

  constructor(readonly target: ClusterTarget) {
    this.objects = new ManagedObjects(target.client, 'tensorboard');
  }

  async createAsAsked(request: BoardRequest): Promise<void> {
    const [problem] = Object.values(boardProblems(request));
    if (problem) {
      throw new SlipwayError('invalid', problem);
    }
    const { client } = this.target;
    const { name, source, claim, path, uri } = request;
    await Promise.all([this.check(source === 's3'), requireFreeService(client, name)]);
    if (source === 's3') {
      return this.create(toTensorboard(name, uri), await this.settingsFor(request));
    }
    const found = await requireClaim(client, claim);
    if (hasMode(found, 'ReadWriteOncePod')) {
      await nodeHolding(client, [found]);
    }
    return this.create(toTensorboard(name, onVolume(claim, path)), null);
  }

  /** Refuses where no TensorBoard could start. */
  async check(readsS3: boolean): Promise<void> {
    const { client } = this.target;
    await this.objects.requireCreatable();
    const objects = {
      'tensorboards.tensorboard.kubeflow.org': 1,
      'deployments.apps': 1,
      services: 1
    };
    const { verdict, message } = await findRoom(client, {
      size: { nodes: 1, gpus: 0 },
      fewestNodes: 1,
      at: () => ({ pods: [{ template: BOARD_POD, count: 1 }], objects })
    });
    if (verdict !== 'fits') {
      const isUnsized = await client
        .create(
          'pods',
          { metadata: { generateName: 'tensorboard-' }, ...BOARD_POD },
          { dryRun: true }
        )
        .then(
          () => false,
          (error: Error) => error.message.includes('must specify')
        );
      throw new SlipwayError('invalid', isUnsized ? UNSIZED : message!);
    }
    const mayGiveKeys = async () =>
      (await client.serves('poddefaults')) && client.may('create', 'poddefaults');
    if (readsS3 && !(await mayGiveKeys())) {
      throw new SlipwayError(
        'invalid',
        'A TensorBoard gets its S3 keys through a PodDefault, which this account cannot create here; use a volume, or a TensorBoard on this machine.'
      );
    }
  }

  /** The PodDefault comes second, so that it has its owner from the start and cannot be left over. */
  async create(manifest: Tensorboard, s3: Settings | null): Promise<void> {
    const { client } = this.target;
    const name = manifest.metadata!.name!;
    const board = await this.objects.create(manifest);
    if (!s3) {
      return;
    }
    try {
      const podDefault = toPodDefault(name, s3);
      podDefault.metadata!.ownerReferences = ownedBy(board);
      // That of a namesake which was deleted a moment ago may not be collected yet.
      await client.delete('poddefaults', podDefault.metadata!.name!);
      await client.create('poddefaults', podDefault);
    } catch (error) {
      await this.objects.delete(name);
      throw error;
    }
    await sleep(ADMISSION_MS);
    for (const { metadata, spec } of await this.objects.pods(name)) {
      if (!spec!.containers[0].env?.some(variable => variable.name === REGION_VARIABLE)) {
        await tolerating([403], client.delete('pods', metadata!.name!));
      }
    }
  }

  async delete(name: string): Promise<void> {
    const run = (await this.objects.require(name)).metadata?.annotations?.[RUN_ANNOTATION];
    // First, because a store that is asleep has the request sent again.
    if (run && /^[\w-]+$/.test(run)) {
      await this.target
        .store()
        .then(store => store.remove(keys.tensorboard(run)))
        .catch((error: SlipwayError) => (error.code === 'asleep' ? Promise.reject(error) : null));
    }
    await this.objects.delete(name);
  }

  private async settingsFor({
    keys: source,
    secret,
    endpoint,
    region
  }: BoardRequest): Promise<Settings> {
    if (source === 'store') {
      const { settings, claim } = await this.target.lastingAccess();
      if (claim) {
        throw new SlipwayError(
          'invalid',
          "Slipway's store is a volume, and has no S3 keys; choose a Secret that has them."
        );
      }
      return settings;
    }
    const place = { REGION: region || 'us-east-1', ...(endpoint && { ENDPOINT: endpoint }) };
    if (source === 'none') {
      return place;
    }
    const found = await this.target.client.get<V1Secret>('secrets', secret);
    const spelled = KEY_SPELLINGS.find(pair =>
      pair.every(key => Object.hasOwn(found?.data ?? {}, key))
    );
    if (!spelled) {
      throw new SlipwayError(
        'invalid',
        found
          ? `The Secret "${secret}" has no keys for S3; it needs ${KEY_SPELLINGS.map(pair => pair.join(' and ')).join(', or ')}.`
          : `Namespace "${this.target.client.namespace}" has no Secret "${secret}"; create it, or choose another.`
      );
    }
    const from = (key: string) => ({ name: secret, key });
    return {
      ...place,
      ACCESS_KEY: from(spelled[0]),
      SECRET_KEY: from(spelled[1]),
      ...(found!.data!.AWS_SESSION_TOKEN && { SESSION_TOKEN: from('AWS_SESSION_TOKEN') })
    };
  }
}
