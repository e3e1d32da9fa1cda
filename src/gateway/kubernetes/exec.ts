import { text } from 'node:stream/consumers';
import { messageOf, SlipwayError } from '../../contract/errors';
import { type KubernetesClient, messageIn } from './client';
import { podSocket } from './pod-socket';

const [STDOUT_CHANNEL, STATUS_CHANNEL] = [1, 3];
const LARGEST_MESSAGE_BYTES = 1 << 20;

export interface IExec {
  pod: string;
  container: string;
  command: string[];
  deadlineMs: number;
  mostBytes: number;
}

export interface IExecuted {
  stdout: string;
  /** It had not ended by the deadline, or printed too much. */
  isCutShort: boolean;
  /** The runtime's words, if the command did not start or did not succeed. */
  failure: string | null;
}

/** Run a command in a container, without input. It rejects if the cluster does not let it begin. */
export async function exec(client: KubernetesClient, call: IExec): Promise<IExecuted> {
  const query = new URLSearchParams({ container: call.container, stdout: 'true' });
  call.command.forEach(word => query.append('command', word));
  const limits = { maxPayload: LARGEST_MESSAGE_BYTES };
  const socket = await podSocket(client, call.pod, 'exec', query, limits);
  const chunks: Buffer[] = [];
  let [bytes, status] = [0, ''];
  let deadline: NodeJS.Timeout | undefined;
  const ended = new Promise<{ isCutShort: boolean }>((resolve, reject) => {
    deadline = setTimeout(() => resolve({ isCutShort: true }), call.deadlineMs);
    socket.on('message', (message: Buffer) => {
      if (message[0] === STATUS_CHANNEL) {
        status += message.subarray(1).toString();
      } else if (message[0] === STDOUT_CHANNEL) {
        chunks.push(message.subarray(1));
      }
      bytes += message.length;
      if (bytes > call.mostBytes) {
        resolve({ isCutShort: true });
      }
    });
    socket.on('close', () => resolve({ isCutShort: !status }));
    socket.on('error', error => reject(unreachable(call.pod, error)));
    socket.on('unexpected-response', (_, response) => {
      const { statusCode = 0 } = response;
      if (statusCode === 401) {
        client.credentials.forget();
      }
      text(response).then(
        body => reject(client.refusal(statusCode, messageIn(body) ?? `HTTP ${statusCode}`)),
        (error: unknown) => reject(unreachable(call.pod, error))
      );
    });
  });
  const { isCutShort } = await ended.finally(() => {
    clearTimeout(deadline);
    socket.terminate();
  });
  const stdout = Buffer.concat(chunks).subarray(0, call.mostBytes).toString();
  return { stdout, isCutShort, failure: messageIn(status) };
}

function unreachable(pod: string, error: unknown): SlipwayError {
  return new SlipwayError(
    'unreachable',
    `Pod ${pod} cannot be reached by exec (${messageOf(error)}); check that the network lets WebSockets through to the cluster.`
  );
}
