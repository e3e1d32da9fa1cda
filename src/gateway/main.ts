import { giveHeadStart } from './cli/head-start';
import { readHost } from './host/read';

async function main([role, ...rest]: string[]): Promise<void> {
  const host = readHost();
  if (role === 'serve') {
    const { serve } = await import('./server/serve');
    await serve(host, rest[0], rest[1]);
    return;
  }
  if (role === 'conduct') {
    const [{ conduct }, { targetAt }] = await Promise.all([
      import('./conductor/conductor'),
      import('./targets/open')
    ]);
    await conduct(await targetAt(host, JSON.parse(rest[1])), rest[0]);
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
  giveHeadStart(host, process.argv.slice(2));
  const { runCommand } = await import('./cli/program');
  return exit(await runCommand(host, process.argv.slice(2)));
}

async function exit(status: number): Promise<never> {
  // Pipes are written asynchronously, and open connections would keep the process alive.
  await Promise.all(
    [process.stdout, process.stderr].map(stream => new Promise(done => stream.write('', done)))
  );
  process.exit(status);
}

void main(process.argv.slice(2));
