import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from './notebooks';

export const LOGIN_PAGE = 'https://login.invalid/device';
export const DEVICE_CODE = 'WXYZ-1234';

const SCRIPT = `
const fs = require('node:fs');
const here = name => __dirname + '/' + name;
const { KUBERNETES_EXEC_INFO } = process.env;
fs.appendFileSync(here('calls'), JSON.stringify({ pid: process.pid, ...JSON.parse(KUBERNETES_EXEC_INFO) }) + '\\n');
if (!fs.existsSync(here('status'))) {
  console.error('Open ${LOGIN_PAGE} and enter ${DEVICE_CODE}');
}
const waiting = setInterval(() => {
  if (fs.existsSync(here('status'))) {
    clearInterval(waiting);
    const status = JSON.parse(fs.readFileSync(here('status')));
    fs.existsSync(here('forgetful')) && fs.rmSync(here('status'));
    console.log(JSON.stringify({ apiVersion: JSON.parse(KUBERNETES_EXEC_INFO).apiVersion, kind: 'ExecCredential', status }));
  }
}, 20);
`;

/** An exec plugin that prompts, as for a device code, until the test logs in. */
export class CredentialPlugin {
  readonly folder = temporaryFolder({ 'plugin.cjs': SCRIPT });

  /** A forgetful one has no cache, and so prompts each time. */
  constructor({ forgetful = false } = {}) {
    if (forgetful) {
      writeFileSync(path.join(this.folder, 'forgetful'), '');
    }
  }

  /** A kubeconfig's user. */
  user(more: object = {}) {
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: process.execPath,
      args: [path.join(this.folder, 'plugin.cjs')],
      interactiveMode: 'IfAvailable'
    };
    return { exec: { ...exec, ...more } };
  }

  logIn(status: object): void {
    const file = path.join(this.folder, 'status');
    writeFileSync(`${file}.new`, JSON.stringify(status));
    renameSync(`${file}.new`, file);
  }

  logOut(): void {
    rmSync(path.join(this.folder, 'status'), { force: true });
  }

  /** What each run was told. */
  calls(): { pid: number; spec: { interactive: boolean; cluster?: object } }[] {
    const file = path.join(this.folder, 'calls');
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map(line => JSON.parse(line));
  }
}
