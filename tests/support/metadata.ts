import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from './jupyter';
import { temporaryFolder } from './notebooks';
import { REPOSITORY, TESTBED } from './project';

const PYTHON = path.join(TESTBED, 'metadata/bin/python3');
const COPY = path.join(REPOSITORY, 'tests/support/metadata_copy.py');

export function dumpMetadata(host: string, port: string, runs: string[]): object {
  return JSON.parse(
    execFileSync(PYTHON, [COPY, host, port, 'dump', ...runs], { encoding: 'utf8' })
  );
}

/** The real ml-metadata library behind gRPC, with a database of its own. */
export class MetadataServer {
  readonly address: string;
  private readonly child: ChildProcess;

  private constructor(readonly port: number) {
    this.address = `127.0.0.1:${port}`;
    const database = path.join(temporaryFolder(), 'metadata.sqlite');
    const script = path.join(REPOSITORY, 'testbed/metadata_server.py');
    this.child = spawn(PYTHON, [script, database, this.address], { stdio: 'ignore' });
  }

  static async holding(copy: object): Promise<MetadataServer> {
    const server = new MetadataServer(await freePort());
    await untilListening(server.port, server.child);
    execFileSync(PYTHON, [COPY, '127.0.0.1', String(server.port), 'load'], {
      input: JSON.stringify(copy)
    });
    return server;
  }

  stop(): void {
    this.child.kill('SIGKILL');
  }
}

export async function untilListening(port: number, child: ChildProcess): Promise<void> {
  while (child.exitCode === null) {
    const socket = connect(port, '127.0.0.1');
    if (
      await once(socket, 'connect').then(
        () => socket.destroy(),
        () => null
      )
    ) {
      return;
    }
    await sleep(100);
  }
  throw new Error(`${child.spawnfile} ended with ${child.exitCode}.`);
}
