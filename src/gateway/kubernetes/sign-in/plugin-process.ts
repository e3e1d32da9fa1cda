import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../contract/errors';
import { errorCode } from '../../io/files';
import { endTree, invocation } from '../../io/programs';
import { type IAsking, SourceError } from './source';

const MOST_CHARACTERS = 1 << 20;
const KILL_AFTER_MS = 2000;
/** A browser that the plugin opened may hold its output open for hours. */
const OUTPUT_AFTER_EXIT_MS = 500;

export interface IPluginCall {
  command: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** It gets the terminal. */
  isInteractive: boolean;
  installHint?: string;
}

/** Run a plugin to its end, and give its standard output. What else it prints is shown. */
export async function runPlugin(call: IPluginCall, asking: IAsking): Promise<string> {
  const { env, isInteractive } = call;
  const { program, args, ...options } = invocation(call.command, call.args, env);
  const child = spawn(program, args, {
    ...options,
    env,
    stdio: isInteractive ? ['inherit', 'pipe', 'inherit'] : ['ignore', 'pipe', 'pipe'],
    // Under a command it shares the terminal, and so gets its Ctrl-C.
    detached: !asking.isCommand && process.platform !== 'win32',
    windowsHide: !asking.isCommand
  });
  let [output, said] = ['', ''];
  child.stdout!.setEncoding('utf8').on('data', (text: string) => {
    output = (output + text).slice(0, MOST_CHARACTERS);
  });
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-MOST_CHARACTERS);
    asking.show(text);
  });
  let killing: NodeJS.Timeout | undefined;
  const end = () => {
    endTree(child, 'SIGTERM');
    killing = setTimeout(() => endTree(child, 'SIGKILL'), KILL_AFTER_MS);
  };
  asking.signal.addEventListener('abort', end);
  process.on('exit', end);
  try {
    const closed = new Promise(resolve => child.on('close', resolve));
    const [status, signal] = await once(child, 'exit').catch((error: unknown) => {
      throw notStarted(error, call);
    });
    await Promise.race([closed, sleep(OUTPUT_AFTER_EXIT_MS)]);
    if (status !== 0) {
      throw new SourceError(`ended with ${signal ?? `status ${status}`}`, { said });
    }
    return output;
  } finally {
    clearTimeout(killing);
    asking.signal.removeEventListener('abort', end);
    process.off('exit', end);
    // Closing them would break a browser that writes there.
    child.stdout!.removeAllListeners('data').resume();
    child.stderr?.removeAllListeners('data').resume();
  }
}

function notStarted(error: unknown, { installHint }: IPluginCall): SourceError {
  const hint = installHint?.trim().replace(/\s+/g, ' ').replace(/\.$/, '');
  return errorCode(error) === 'ENOENT'
    ? new SourceError('is not installed', {
        fix: hint ? `install it (${hint})` : 'install it, or give its whole path in the kubeconfig'
      })
    : new SourceError(`cannot be started (${errorCode(error) ?? messageOf(error)})`, {
        fix: 'make it executable, or repair the kubeconfig'
      });
}
