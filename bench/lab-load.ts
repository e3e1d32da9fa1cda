import { readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { chromium } from '@playwright/test';
import { Jupyter, TOKEN } from '../tests/support/jupyter';
import { temporaryFolder } from '../tests/support/notebooks';
import { Project, VENV } from '../tests/support/project';
import { LAUNCH_OPTIONS } from '../ui-tests/browser';
import { compare } from './compare';

async function main(): Promise<void> {
  const installed = path.join(VENV, 'share/jupyter/labextensions');
  const others = temporaryFolder();
  for (const name of readdirSync(installed).filter(name => name !== 'jupyterlab-slipway')) {
    symlinkSync(path.join(installed, name), path.join(others, name));
  }
  const servers = await Promise.all(
    [others, installed].map(folder =>
      Jupyter.start(new Project(), [`--LabApp.labextensions_path=${folder}`])
    )
  );
  const browser = await chromium.launch(LAUNCH_OPTIONS);

  const load = (server: Jupyter, hasSlipway: boolean) => async () => {
    const page = await browser.newPage(); // with an empty cache
    await page.goto(`${server.url}lab?token=${TOKEN}`, { waitUntil: 'commit' });
    const restored = await page.waitForFunction(
      'window.jupyterapp?.restored.then(() => performance.now())'
    );
    const time = (await restored.jsonValue()) as number;
    if (
      (await page.evaluate('jupyterapp.commands.hasCommand("slipway:run-notebook")')) !== hasSlipway
    ) {
      throw new Error('The wrong extensions were loaded.');
    }
    await page.close();
    return time;
  };
  try {
    await compare('JupyterLab, from navigation until its layout is restored', 31, 1.05, {
      'without Slipway': load(servers[0], false),
      'with Slipway': load(servers[1], true)
    });
  } finally {
    await Promise.all([browser.close(), ...servers.map(server => server.stop())]);
  }
}

void main();
