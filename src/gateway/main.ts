import { text } from 'node:stream/consumers';
import { WITH_LOGINS } from './host/detached';
import { giveHeadStart } from './cli/head-start';
import { readHost } from './host/read';
import { logins } from './kubernetes/sign-in/logins';

/** So that conductors are not replaced in quick succession while nobody is signed in. */
const SIGNED_OUT_EXIT_MS = 20_000;

async function main([role, ...rest]: string[]): Promise<void> {
  const host = readHost();
  if (role === 'serve') {
    logins.attend('server', host.home);
    const { serve } = await import('./server/serve');
    await serve(host, rest[0], rest[1]);
    return;
  }
  if (['conduct', 'escort'].includes(role) && rest.includes(WITH_LOGINS)) {
    logins.takeOver(await text(process.stdin));
  }
  if (role === 'conduct') {
    const [{ conduct }, { targetAt }] = await Promise.all([
      import('./conductor/conductor'),
      import('./targets/open')
    ]);
    const target = await targetAt(host, JSON.parse(rest[1]));
    exitWhenSignedOut(target.address.context);
    await conduct(target, rest[0], Number(rest[2]));
    process.exit(0);
  }
  if (role === 'escort') {
    const [{ escort }, { targetAt }] = await Promise.all([
      import('./burst/escorts'),
      import('./targets/open')
    ]);
    const [run, step, attempt, home] = rest;
    await escort(await targetAt(host, JSON.parse(home)), { run, step, attempt: Number(attempt) });
    process.exit(0);
  }
  if (role === 'relay') {
    await (await import('./pipelines/relay')).relay(host, rest);
    return exit(0);
  }
  logins.attend('command', host.home);
  giveHeadStart(host, process.argv.slice(2));
  const { runCommand } = await import('./cli/program');
  return exit(await runCommand(host, process.argv.slice(2)));
}

/** The run is then paused, and the next process in which the user signs in takes it up. */
function exitWhenSignedOut(context = ''): void {
  logins.on('change', () => {
    if (logins.for(context).some(login => login.isSignedOut)) {
      setTimeout(() => process.exit(0), SIGNED_OUT_EXIT_MS);
    }
  });
}

async function exit(status: number): Promise<never> {
  // Pipes are written asynchronously, and open connections would keep the process alive.
  await Promise.all(
    [process.stdout, process.stderr].map(stream => new Promise(done => stream.write('', done)))
  );
  process.exit(status);
}

void main(process.argv.slice(2));
