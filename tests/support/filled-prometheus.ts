import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { send, textOf } from '../../src/gateway/io/http';
import { freePort } from './jupyter';
import { temporaryFolder, writeFiles } from './notebooks';
import { TESTBED } from './project';

export const PASSWORD = 'p@ss/word';
const PASSWORD_HASH = '$2b$04$02CpXgG6Do5XFPgS8PbaqO11h8yuRLtNIUNVKDfzDGVectZ9rkdMK';
const CERTIFICATE =
  'req -x509 -newkey rsa:2048 -nodes -subj /CN=it -addext subjectAltName=IP:127.0.0.1';

export interface IStoredSeries {
  labels: Record<string, string>;
  samples: [milliseconds: number, value: number][];
}

/** The testbed's program, with TLS, a password and a path prefix, holding series of a test's own. */
export class FilledPrometheus {
  readonly ca: string;
  readonly address: string;
  /** With the user and password. */
  readonly url: string;
  private readonly child: ChildProcess;

  private constructor(port: number) {
    const folder = temporaryFolder({ 'config.yaml': '' });
    this.ca = path.join(folder, 'ca.pem');
    this.address = `https://127.0.0.1:${port}/a/prefix`;
    this.url = this.address.replace('//', `//reader:${encodeURIComponent(PASSWORD)}@`);
    const inFolder = { cwd: folder, stdio: 'ignore' } as const;
    execFileSync('openssl', `${CERTIFICATE} -keyout key.pem -out ca.pem`.split(' '), inFolder);
    writeFiles(folder, {
      'web.yaml': {
        tls_server_config: { cert_file: 'ca.pem', key_file: 'key.pem' },
        basic_auth_users: { reader: PASSWORD_HASH }
      }
    });
    const options = [
      '--config.file=config.yaml',
      '--web.config.file=web.yaml',
      `--web.listen-address=127.0.0.1:${port}`,
      '--web.route-prefix=/a/prefix',
      '--web.enable-remote-write-receiver'
    ];
    this.child = spawn(path.join(TESTBED, 'prometheus/bin/prometheus'), options, inFolder);
  }

  static async start(): Promise<FilledPrometheus> {
    const server = new FilledPrometheus(await freePort());
    await once(server.child, 'spawn');
    while (!(await server.call('/-/ready').then(Boolean, () => false))) {
      if (server.child.exitCode !== null) {
        throw new Error(`Prometheus ended with ${server.child.exitCode}.`);
      }
      await sleep(100);
    }
    return server;
  }

  /** No sample may be more than an hour older than the first one that it ever got. */
  async write(all: IStoredSeries[]): Promise<void> {
    await this.call('/api/v1/write', uncompressedSnappy(Buffer.concat(all.map(encodeSeries))));
  }

  async stop(): Promise<void> {
    this.child.kill('SIGKILL');
    await once(this.child, 'exit');
  }

  private async call(route: string, body?: Buffer): Promise<true> {
    const reply = await send(new URL(this.url + route), {
      method: body ? 'POST' : 'GET',
      body,
      ca: readFileSync(this.ca),
      silenceMs: 60_000,
      explain: fault => new Error(fault)
    });
    const text = await textOf(reply.body);
    return reply.status < 300 || Promise.reject(new Error(`${reply.status} ${text}`));
  }
}

function varint(value: number): Buffer {
  const rest = Math.floor(value / 128);
  return rest ? Buffer.from([128 + (value % 128), ...varint(rest)]) : Buffer.from([value]);
}

function field(number: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  return Buffer.concat([varint(number * 8 + 2), varint(body.length), body]);
}

/** A TimeSeries of remote write's protobuf. */
function encodeSeries({ labels, samples }: IStoredSeries): Buffer {
  const names = Object.keys(labels).sort();
  return field(
    1,
    ...names.map(name =>
      field(1, field(1, Buffer.from(name)), field(2, Buffer.from(labels[name])))
    ),
    ...samples.map(([time, value]) =>
      field(2, varint(9), Buffer.from(Float64Array.of(value).buffer), varint(16), varint(time))
    )
  );
}

/** A Snappy block that is one literal. */
function uncompressedSnappy(bytes: Buffer): Buffer {
  const literal = Buffer.from([63 << 2, 0, 0, 0, 0]);
  literal.writeUInt32LE(bytes.length - 1, 1);
  return Buffer.concat([varint(bytes.length), literal, bytes]);
}
