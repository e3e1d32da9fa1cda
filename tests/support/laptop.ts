import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { API_SERVER } from './cluster';
import { temporaryFolder } from './notebooks';
import type { Project } from './project';

const INSIDE = path.join(__dirname, 'laptop-inside.cjs');

/**
 * A network namespace from which only the API server's port can be reached. It has no interface
 * but its loopback: that port, and each Jupyter server's, cross over through Unix sockets.
 * So names do not resolve, other addresses have no route, and the node's other ports refuse.
 */
export class Laptop {
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();

  private constructor(
    private readonly holder: ChildProcess,
    private readonly folder: string
  ) {}

  static async start(): Promise<Laptop> {
    const folder = temporaryFolder();
    const { hostname, port } = new URL(API_SERVER);
    const holder = spawn('unshare', ['--net', process.execPath, INSIDE, folder, hostname, port], {
      stdio: ['pipe', 'pipe', 'inherit']
    });
    const laptop = new Laptop(holder, folder);
    const api = laptop.relay(() => connect(Number(port), hostname));
    await once(api.listen(path.join(folder, 'api')), 'listening');
    await Promise.race([
      once(createInterface(holder.stdout), 'line'),
      once(holder, 'exit').then(() => Promise.reject(new Error('The namespace was not made.')))
    ]);
    return laptop;
  }

  /** From now on the project's commands run there, and so does `Jupyter.start(project)`. */
  adopt(project: Project): Project {
    const start = project.start.bind(project);
    project.start = (program, args) => {
      const port = args.map(arg => /^--port=(\d+)$/.exec(arg)?.[1]).find(Boolean);
      const started = start('nsenter', [`--net=/proc/${this.holder.pid}/ns/net`, program, ...args]);
      if (port) {
        const way = this.relay(() => {
          const socket = connect(path.join(this.folder, 'ports'));
          socket.write(port.padStart(5, '0'));
          return socket;
        }).listen(Number(port), '127.0.0.1');
        started.child.on('exit', () => way.close());
      }
      return started;
    };
    return project;
  }

  stop(): void {
    this.holder.stdin!.end();
    this.servers.forEach(server => server.close());
    this.sockets.forEach(socket => socket.destroy());
  }

  private relay(onward: () => Socket): Server {
    const server = createServer({ noDelay: true }, near => {
      const far = onward().setNoDelay();
      for (const [from, to] of [
        [near, far],
        [far, near]
      ]) {
        this.sockets.add(from);
        from.on('error', () => to.destroy()).on('close', () => this.sockets.delete(from));
        from.pipe(to);
      }
    });
    this.servers.push(server);
    return server;
  }
}
