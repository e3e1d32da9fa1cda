import { expect, test, vi } from 'vitest';
import type { IWorkNode } from '../../core/elyra/nodes';
import { nodeData } from './node-data';
import type { INodeFile } from './node-file';

vi.mock('node:path', async original => ({
  default: (await original<typeof import('node:path')>()).win32
}));

function node(name: string, properties: object, after: IWorkNode[] = []): IWorkNode {
  return { name, after, node: { app_data: { component_parameters: properties } } } as IWorkNode;
}

test("on Windows, an earlier node's output is named with slashes, and counts as present", () => {
  const load = node('load', { outputs: ['data/rows.csv', '../above.csv'] });
  const fit = node('fit', { dependencies: ['data/rows.csv'] }, [load]);
  const files = new Map([
    [load, { folder: 'C:\\w\\load' } as INodeFile],
    [fit, { folder: 'C:\\w\\fit' } as INodeFile]
  ]);
  expect(nodeData(fit, files, 'C:\\w')).toMatchObject({
    inputs: [{ folder: '../load', pattern: 'data/rows.csv' }],
    notes: []
  });
});
