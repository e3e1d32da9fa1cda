import { setUp } from './environment.mjs';
import { main, run } from './tools.mjs';

const fix = process.argv.includes('--fix');
const mend = fix ? ['--fix'] : [];

await main(async () => {
  await setUp({ development: true });
  run('eslint', ['.', '--max-warnings=0', ...mend]);
  run('stylelint', ['style/*.css', ...mend]);
  run('prettier', ['.', fix ? '--write' : '--check', '--log-level=warn']);
  run('ruff', ['format', ...(fix ? [] : ['--check'])]);
  run('ruff', ['check', ...mend]);
  run('tsc', []);
  run('mypy', []);
});
