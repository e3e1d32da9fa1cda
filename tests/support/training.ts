import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { Replica } from '../../src/contract/training';
import { type CellSpec, notebook } from './notebooks';
import { Project } from './project';

export const TORCH = ['--framework', 'pytorch', '--nodes', '2'];
export const RANK = 'import os, time\nrank = int(os.environ["RANK"])';

/** Joins the ranks at MASTER_ADDR as a framework would, and fails as one does when a peer goes. */
export const BARRIER = `import socket
master = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
peers = []
if rank == 0:
    server = socket.create_server(("", master[1]))
    peers = [server.accept()[0] for _ in range(int(os.environ["WORLD_SIZE"]) - 1)]
while rank and not peers:
    try: peers = [socket.create_connection(master)]
    except OSError: time.sleep(0.05)

def hear():
    if not all(peer.recv(1) for peer in peers): raise RuntimeError("Connection closed by peer")

def barrier():
    if rank == 0: hear()
    for peer in peers: peer.send(b".")
    if rank: hear()`;

/** For what each rank of an example in examples/ printed. */
export function expectConverged(printed: string[]): void {
  const found = (pattern: RegExp) => new Set(printed.map(text => pattern.exec(text)![1]));
  expect(found(/ has 512 rows, first (.*)/).size, 'shards').toBe(printed.length);
  expect(found(/^weights (\w{64})$/m).size, 'weights').toBe(1);
  for (const text of printed) {
    const losses = [...text.matchAll(/ loss=(\S+)/g)].map(([, loss]) => Number(loss));
    expect(losses.at(-1)).toBeLessThan(losses[0] / 3);
    expect(Number(/accuracy=(\S+)/.exec(text)![1])).toBeGreaterThan(0.95);
  }
}

/** A project whose notebook trains on this machine, with a view of its store. */
export class Trainee extends Project {
  /** A file that the cells can wait for. */
  readonly gate = path.join(this.top, 'gate');

  constructor(cells: (gate: string) => CellSpec[], env: NodeJS.ProcessEnv = {}) {
    super({}, env);
    this.write({ 'n.ipynb': notebook(cells(this.gate)) });
  }

  async state(): Promise<string> {
    return (await this.json('runs'))[0].state;
  }

  async artifactNames(): Promise<string[]> {
    const [{ id }] = await this.json('runs');
    return (await this.json('artifacts', id)).map(({ name }: { name: string }) => name);
  }

  /** The stdout of one rank, so far. */
  printedBy(rank: number): string {
    const [result] = this.records(new RegExp(`/${rank}/result.json$`));
    const sha256: string | undefined = result?.journal.sha256;
    return this.texts(sha256 ? new RegExp(sha256) : new RegExp(`/journals/.*/${rank}/\\d+$`))
      .flatMap(text => text.trim().split('\n'))
      .map(line => JSON.parse(line))
      .flatMap(event => (event.type === 'stream' && event.name === 'stdout' ? event.text : []))
      .join('');
  }

  replicas(): Replica[] {
    return this.records(/\/steps\/[^/]+\/\d+\/end.json$/).flatMap(end => end.replicas);
  }

  /** The names of the files that the store holds a checkpoint of. */
  checkpoints(): string[] {
    const names = this.records(/\/v1\/checkpoints\/.*json$/).flatMap(it => Object.keys(it.files));
    return [...new Set(names)].sort();
  }

  private records(pattern: RegExp) {
    return this.texts(pattern).map(text => JSON.parse(text));
  }

  private texts(pattern: RegExp): string[] {
    const files = this.stored().filter(file => pattern.test(file) && existsSync(file));
    return files.sort().map(file => readFileSync(file, 'utf8'));
  }
}
