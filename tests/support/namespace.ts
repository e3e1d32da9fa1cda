import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

/** A namespace of a test's own, as an admin handles it. */
export class Namespace {
  readonly name: string;
  /** kubectl's options. */
  readonly asAdmin: string[];

  protected constructor(prefix: string, kubeconfig: string) {
    this.name = `${prefix}-${randomBytes(3).toString('hex')}`;
    this.asAdmin = ['--kubeconfig', kubeconfig, '--namespace', this.name];
  }

  kubectl(...args: string[]): string {
    return execFileSync('kubectl', [...this.asAdmin, ...args], {
      encoding: 'utf8',
      stdio: 'pipe',
      // The runner's ConfigMap alone fills the default.
      maxBuffer: 1 << 26
    });
  }

  apply(...objects: object[]): void {
    const items = objects.map(object => ({ apiVersion: 'v1', ...object }));
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    execFileSync('kubectl', [...this.asAdmin, 'apply', '--filename', '-'], {
      input,
      stdio: 'pipe'
    });
  }

  names(kinds: string): string[] {
    const { items } = JSON.parse(this.kubectl('get', kinds, '--output', 'json'));
    return items.map((item: { metadata: { name: string } }) => item.metadata.name);
  }

  remove(): void {
    this.kubectl('delete', 'namespace', this.name, '--wait=false');
  }

  /** No pod is admitted before its default account exists. */
  protected async untilReady(): Promise<void> {
    while (!this.names('serviceaccounts').includes('default')) {
      await sleep(100);
    }
  }
}
