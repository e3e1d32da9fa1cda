// Opens JupyterLab on the example. Further arguments go to `jupyter lab`.
import { spawn } from 'node:child_process';
import path from 'node:path';
import { setUp } from './environment.mjs';
import { ENV, main, ROOT } from './tools.mjs';

await main(async () => {
  await setUp({ development: false });
  const options = [
    '--LabApp.default_url=/lab/tree/house-prices.ipynb',
    ...(process.getuid?.() === 0 ? ['--allow-root'] : []),
    ...process.argv.slice(2)
  ];
  const lab = spawn('jupyter', ['lab', ...options], {
    cwd: path.join(ROOT, 'examples'),
    env: ENV,
    stdio: 'inherit'
  });
  // The terminal sends Ctrl-C to JupyterLab too, which asks before it stops.
  process.on('SIGINT', () => undefined);
  process.on('SIGTERM', () => lab.kill());
  lab.on('exit', status => process.exit(status ?? 0));
});
