import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Board, tensorboardOperations } from '../../contract/tensorboards';
import { describeBoard } from '../../core/tensorboards/describe';
import type { Tensorboard } from '../../core/tensorboards/kind';
import type { HandlersOf } from '../server/handlers-of';
import type { Session } from '../server/session';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { Boards } from './boards';
import { LocalBoards } from './local';
import { boardOfRun } from './of-run';
import { passOn } from './pages';
import { Windows } from './windows';

const PAGE = /^\/(local-)?tensorboards\/([a-z0-9-]+)\/pages\/(.*)$/;

/** The operations on TensorBoards, and the way to their own pages. */
export class TensorboardRoutes {
  private readonly local: LocalBoards;
  private readonly windows = new WeakMap<ClusterTarget, Windows>();

  constructor(private readonly session: Session) {
    this.local = new LocalBoards(session);
  }

  handlers(): HandlersOf<typeof tensorboardOperations> {
    const { session, local } = this;
    const boards = () => new Boards(session.cluster.require());
    // A stock account may not watch TensorBoards.
    const catchUp = () => session.cluster.view().managed.mirrors.managed.tensorboard.catchUp();
    return {
      tensorboards: async () =>
        session.cluster.view().managed.list<Tensorboard, Board>('tensorboard', describeBoard),
      createTensorboard: async request =>
        boards()
          .createAsAsked(request)
          .then(catchUp)
          .then(() => ({})),
      viewTensorboard: async ({ name }) => this.ofCluster().open(name),
      deleteTensorboard: async ({ name }) =>
        boards()
          .delete(name)
          .then(catchUp)
          .then(() => ({})),
      async runTensorboard({ id }) {
        const board = await boardOfRun(await session.run(id));
        if (board.name) {
          await catchUp();
        }
        return board;
      },
      localTensorboards: async () => ({ boards: local.list() }),
      startLocalTensorboard: async source => local.start(source),
      stopLocalTensorboard: async ({ name }) => local.stop(name).then(() => ({}))
    };
  }

  /** False if the request is for something else. */
  async answerPage(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    const [isPage, isLocal, name, page] = PAGE.exec(request.url!) ?? [];
    if (isPage) {
      const server = isLocal ? this.local.find(name) : await this.ofCluster().neighbour(name);
      await passOn(server, page, request, response);
    }
    return Boolean(isPage);
  }

  private ofCluster(): Windows {
    const target = this.session.cluster.require();
    this.windows.set(target, this.windows.get(target) ?? new Windows(target));
    return this.windows.get(target)!;
  }
}
