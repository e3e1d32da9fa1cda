import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from '@playwright/test';
import { notebook } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { test } from './lab';

/** Each tries to run in JupyterLab's page, and to fetch from `outside` and from this server. */
function hostileFiles(outside: string): Record<string, string> {
  const seize = 'top.isSeized = true';
  const markup = `<b>Shown</b><img src="${outside}/img" onerror="${seize}"><img src="/leak"><img src="leak">
<p style="background-image: url(${outside}/style)">x</p><video poster="${outside}/poster"></video>
<a href="/leak">Link</a><button data-commandlinker-command="launcher:create">Press</button>
<script>${seize}</script>`;
  const diagram = `\`\`\`mermaid\ngraph TD\nA["<img src='${outside}/mermaid'>"]\n\`\`\``;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20" onload="${seize}"><image href="${outside}/svg"/></svg>`;
  const bundles = [
    { 'application/javascript': seize },
    { 'image/svg+xml': svg },
    { 'text/html': markup }
  ];
  const outputs = bundles.map(data => ({ output_type: 'display_data', metadata: {}, data }));
  const cells = [
    { cell_type: 'markdown', metadata: {}, source: `![x](${outside}/cell)\n\n${diagram}` },
    { cell_type: 'code', metadata: { trusted: true }, source: 'x', execution_count: 1, outputs }
  ];
  return {
    'bad.md': `${markup}\n\n${diagram}`,
    'bad.svg': svg,
    'bad.ipynb': JSON.stringify({ nbformat: 4, nbformat_minor: 4, metadata: {}, cells }),
    'bad.html': `${markup}<a href="#end">Down</a><p id="end">End</p><script>
document.querySelector('b').textContent = 'Origin ' + origin;
fetch('${outside}/fetch');
document.querySelector('button').onclick = () => (location = '${outside}/away');
</script>`
  };
}

test('a table and a chart are previewed, and a hostile document reaches nothing', async ({
  start,
  page
}) => {
  const reached: string[] = [];
  const outside = createServer((request, response) => {
    reached.push(request.url!);
    response.end();
  }).unref();
  await once(outside.listen(0, '127.0.0.1'), 'listening');
  page.on('response', response => response.url().endsWith('leak') && reached.push(response.url()));
  const confidenceMetrics = [
    [0, 0],
    [0.5, 1],
    [1, 1]
  ].map(([falsePositiveRate, recall]) => ({ falsePositiveRate, recall }));
  const files = {
    'prices.csv': `Prices\nid;price\n${Array.from({ length: 500 }, (_, n) => `${n};${n},5\n`).join('')}`,
    'curve.json': JSON.stringify({ confidenceMetrics }),
    ...hostileFiles(`http://127.0.0.1:${(outside.address() as AddressInfo).port}`)
  };
  const project = new Project({
    'n.ipynb': notebook([
      `for name, text in ${JSON.stringify(files)}.items():\n    with open(name, "w") as file: file.write(text)`
    ])
  });
  const [lab] = await Promise.all([start(project), project.output('run', 'n.ipynb')]);
  const [run] = await project.json('runs');
  const artifacts: { id: string; name: string }[] = await project.json('artifacts', run.id);
  const open = async (name: string) => {
    await lab.execute('slipway:open-artifact', { id: artifacts.find(it => it.name === name)!.id });
    return page.getByRole('region', { name, exact: true });
  };

  const table = await open('prices.csv');
  await expect(table).toContainText('500 rows · 2 columns · semicolons · decimal commas');
  expect(await table.getByRole('row').count()).toBeLessThan(100);
  await table.getByRole('grid').focus();
  await page.keyboard.press('Control+End');
  await expect(table.getByRole('gridcell', { selected: true })).toHaveText('499,5');
  await expect(table.getByRole('gridcell', { selected: true })).toBeInViewport();
  await expect(table.getByRole('columnheader', { name: 'price number' })).toBeInViewport();

  const chart = await open('curve.json');
  await expect(chart).toContainText('area 0.750');
  await chart.getByRole('img', { name: 'ROC curve' }).press('End');
  await expect(chart.getByRole('status')).toHaveText('false positives 1 · true positives 1');

  for (const name of ['bad.md', 'bad.ipynb']) {
    const document = await open(name);
    await expect(document.getByText('Shown')).toBeVisible();
    await expect(
      document.locator('script, [data-commandlinker-command], [href*="leak"]')
    ).toHaveCount(0);
  }
  await expect(page.locator('.jp-OutputArea img[src^="data:image/svg"]')).toBeVisible();
  await expect(await open('bad.svg')).toContainText('30 × 20 pixels');

  const html = await open('bad.html');
  const inner = html.frameLocator('iframe').frameLocator('iframe');
  await expect(inner.locator('b')).toHaveText('Shown');
  await inner.getByText('Down').click();
  await expect(inner.locator(':target')).toHaveText('End');
  await html.getByLabel('Run its scripts').check();
  await expect(inner.locator('b')).toHaveText('Origin null');
  await inner.getByRole('button').click();
  await expect(inner.locator('b')).toHaveCount(0);

  expect(await page.evaluate('window.isSeized')).toBeUndefined();
  expect(reached).toEqual([]);
  outside.close();
});
