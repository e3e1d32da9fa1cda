import type { KubernetesObject } from '@kubernetes/client-node';
import type { Work } from '../../contract/resources';
import { isTerminated, type IWorkflow, RUN_LABEL } from '../../core/pipelines/sighting';

/** Argo labels a stopped Workflow as failed. Only its spec, which is not watched, tells them apart. */
export class Terminations {
  /** A mirror replaces an object when it changes, so each version is read once. */
  private readonly known = new WeakMap<KubernetesObject, Promise<boolean>>();

  constructor(private readonly read: (workflow: string) => Promise<IWorkflow | null>) {}

  mark(works: Work[], workflows: KubernetesObject[]): Promise<Work[]> {
    return Promise.all(
      works.map(async (work): Promise<Work> => {
        const failed =
          work.state === 'failed' &&
          workflows.find(({ metadata }) => metadata?.labels?.[RUN_LABEL] === work.name);
        return failed && (await this.wasStopped(failed)) ? { ...work, state: 'cancelled' } : work;
      })
    );
  }

  private wasStopped(seen: KubernetesObject): Promise<boolean> {
    const answer =
      this.known.get(seen) ??
      this.read(seen.metadata!.name!).then(
        workflow => workflow !== null && isTerminated(workflow),
        () => {
          this.known.delete(seen);
          return false;
        }
      );
    this.known.set(seen, answer);
    return answer;
  }
}
