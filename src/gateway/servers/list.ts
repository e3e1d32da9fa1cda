import type { ManagedList } from '../../contract/managed';
import { type Server, ServerOptions } from '../../contract/servers';
import { describeServer, type IServerContext } from '../../core/servers/describe';
import { ANNOTATIONS, NAME_LABEL, type NotebookObject } from '../../core/servers/kind';
import { typeOfServer } from '../../core/servers/types';
import { readSettings } from '../host/settings';
import { memoizeFor } from '../io/memo';
import type { ManagedLists } from '../managed/lists';
import { kubeflowSite } from '../managed/site';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { Activity } from './activity';
import { cullMinutes, serverOptions } from './options';

const OPTIONS_FRESH_MS = 60_000;

export async function ownServer({ namespace }: ClusterTarget): Promise<string | null> {
  return (await namespace.serverPod())?.pod.metadata?.labels?.[NAME_LABEL] ?? null;
}

/** The namespace's notebook servers, with what is known of their use. */
export class ServerList {
  private readonly activity: Activity;

  constructor(
    private readonly target: ClusterTarget,
    private readonly lists: ManagedLists
  ) {
    this.activity = new Activity(target.client);
  }

  /** A fault in the options is the form's to tell, and hides no server. */
  private readonly times = memoizeFor(OPTIONS_FRESH_MS, async () => {
    const options = await serverOptions(this.target).catch(() => ServerOptions.parse({}));
    return {
      idleMinutes: options.idleMinutes,
      cullMinutes:
        options.cullMinutes ?? (await cullMinutes(this.target.client).catch(() => undefined))
    };
  });

  async list(): Promise<ManagedList<Server>> {
    const { target, lists } = this;
    const [times, site, self, activity] = await Promise.all([
      this.times(),
      kubeflowSite(target),
      ownServer(target).catch(() => null),
      this.askServers()
    ]);
    const { namespace } = target.client;
    const context: IServerContext = { ...times, namespace, site, self, activity };
    return lists.list<NotebookObject, Server>('notebook', (seen, now) =>
      describeServer(seen, context, now)
    );
  }

  private async askServers(): Promise<Map<string, number>> {
    const { mirrors } = this.lists;
    await mirrors.load(() => mirrors.of('notebook'));
    const { samplePods } = await readSettings(this.target.host);
    const all: NotebookObject[] = samplePods === 'none' ? [] : (mirrors.managed.notebook.all ?? []);
    const silent = all.flatMap(({ metadata, spec, status }) => {
      const { name = '', annotations = {} } = metadata!;
      const pod = mirrors.pods.get(`${name}-0`);
      const type = typeOfServer(annotations, spec?.template?.spec?.containers[0]?.image ?? '');
      const isUnrecorded = !(ANNOTATIONS.lastActivity in annotations);
      return pod && status?.readyReplicas && type === 'jupyter' && isUnrecorded
        ? { name, pod }
        : [];
    });
    return this.activity.of(silent);
  }
}
