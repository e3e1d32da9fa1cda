import type { Managed } from '../../contract/managed';
import type { Server, ServerOptions } from '../../contract/servers';
import { createdAt } from '../kubernetes/objects';
import { type ISeen, summarise } from '../managed/kind';
import { explainStart } from '../managed/start';
import { gpusOf } from '../workloads/other-jobs';
import { ANNOTATIONS, isStopped, type NotebookObject, SERVER } from './kind';
import { serverPath, typeOfServer } from './types';

const MINUTE_MS = 60_000;

export interface IServerContext extends Pick<ServerOptions, 'idleMinutes' | 'cullMinutes'> {
  namespace: string;
  /** Kubeflow's address: empty if the browser is there already, and null if it is not known. */
  site: string | null;
  self: string | null;
  /** What servers told of themselves, by name. */
  activity: Map<string, number>;
}

export function describeServer(
  seen: ISeen<NotebookObject>,
  context: IServerContext,
  now: number
): Server {
  const { object } = seen;
  const { name = '', annotations = {} } = object.metadata!;
  const pod = object.spec?.template?.spec;
  const { image = '', resources, volumeMounts = [] } = pod?.containers.at(0) ?? {};
  const sizes = { ...resources?.limits, ...resources?.requests };
  const summary = summarise(object, stateOf(seen, now));
  const isUp = summary.phase === 'ready';
  const isSelf = name === context.self;
  const forCulling = isUp ? timeIn(annotations[ANNOTATIONS.lastActivity]) : null;
  const lastActivity = isUp ? (forCulling ?? context.activity.get(name) ?? null) : null;
  return {
    ...summary,
    type: typeOfServer(annotations, image),
    image,
    creator: annotations[ANNOTATIONS.creator] ?? null,
    cpu: sizes.cpu === undefined ? null : String(sizes.cpu),
    memory: sizes.memory === undefined ? null : String(sizes.memory),
    gpus: gpusOf(object.spec?.template),
    volumes: volumeMounts.flatMap(({ name: volume, mountPath: path }) => {
      const claim = pod!.volumes?.find(one => one.name === volume)?.persistentVolumeClaim;
      return claim ? { name: claim.claimName, path } : [];
    }),
    isSelf,
    url: context.site === null ? null : context.site + serverPath(context.namespace, name),
    lastActivity,
    isIdle: lastActivity !== null && now - lastActivity >= context.idleMinutes * MINUTE_MS,
    stopsAt:
      forCulling && context.cullMinutes
        ? Math.round(forCulling + context.cullMinutes * MINUTE_MS)
        : null
  };
}

function stateOf(seen: ISeen<NotebookObject>, now: number): Pick<Managed, 'phase' | 'reason'> {
  const { object, pods } = seen;
  if (isStopped(object)) {
    return { phase: pods.length ? 'stopping' : 'stopped', reason: null };
  }
  // After a quick stop and start, the status still counts the pod that is going.
  const isReplaced = pods.length > 0 && pods.every(pod => pod.metadata?.deletionTimestamp);
  if (object.status?.readyReplicas && !isReplaced) {
    return { phase: 'ready', reason: null };
  }
  const started = timeIn(object.metadata?.annotations?.[ANNOTATIONS.started]);
  return explainStart(SERVER, seen, now, started ?? createdAt(object));
}

function timeIn(text: string | undefined): number | null {
  return Date.parse(text ?? '') || null;
}
