import type { ChildProcess } from 'node:child_process';
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';

export interface IInvocation {
  program: string;
  args: string[];
  windowsVerbatimArguments?: boolean;
}

/** How to start a command. On Windows many are batch files, which only cmd.exe can run. */
export function invocation(
  command: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  platform = process.platform,
  exists: (file: string) => boolean = existsSync
): IInvocation {
  if (platform !== 'win32') {
    return { program: command, args };
  }
  const variable = (name: string) =>
    Object.entries(env).findLast(([key]) => key.toUpperCase() === name)?.[1];
  const endings = (variable('PATHEXT') ?? '.COM;.EXE;.BAT;.CMD').toLowerCase().split(';');
  const names = endings.includes(path.win32.extname(command).toLowerCase() || '.')
    ? [command]
    : endings.map(ending => command + ending);
  const folders = /[\\/]/.test(command)
    ? ['']
    : (variable('PATH') ?? '').split(';').filter(Boolean);
  const program =
    folders
      .flatMap(folder => names.map(name => path.win32.join(folder, name)))
      .find(file => exists(file)) ?? command;
  if (!/\.(bat|cmd)$/i.test(program)) {
    return { program, args };
  }
  const line = [plainToCmd(program), ...args.map(arg => plainToCmd(quoted(arg)))].join(' ');
  return {
    program: variable('COMSPEC') ?? 'cmd.exe',
    args: ['/d', '/s', '/c', `"${line}"`],
    windowsVerbatimArguments: true
  };
}

function quoted(argument: string): string {
  return `"${argument.replace(/(\\*)"/g, '$1$1\\"').replace(/(\\+)$/, '$1$1')}"`;
}

function plainToCmd(text: string): string {
  return text.replace(/[()[\]%!^"`<>&|;, *?]/g, '^$&');
}

/** End a child with what it has started. Only one that was started `detached` has a group. */
export function endTree(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined) {
    return;
  }
  if (process.platform === 'win32') {
    const options = { stdio: 'ignore', windowsHide: true } as const;
    spawn('taskkill', ['/pid', String(child.pid), '/t', '/f'], options).on('error', () =>
      child.kill()
    );
    return;
  }
  try {
    process.kill(-child.pid, signal);
  } catch {
    child.kill(signal);
  }
}
