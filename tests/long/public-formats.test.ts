import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../support/project';
import { checkOut, publicFiles } from '../support/public';

interface IPlanned {
  name: string;
  after: string[];
}

interface ISavedNode {
  id: string;
  type: string;
  op?: string;
  app_data: {
    label?: string;
    component_parameters?: { filename?: string };
    ui_data: { label: string };
  };
  inputs?: { links?: { node_id_ref: string }[] }[];
}

const projects = new Map<string, Project>();

/** Planning changes nothing, so a repository's files share one checkout. */
function projectOf({ repository, commit }: { repository: string; commit: string }): Project {
  let project = projects.get(`${repository} ${commit}`);
  if (!project) {
    project = new Project();
    checkOut(repository, commit, project.folder);
    projects.set(`${repository} ${commit}`, project);
  }
  return project;
}

test.each(publicFiles('kale'))('$file has its tagged steps and edges', async row => {
  const project = projectOf(row);
  const cells: { cell_type: string; metadata: { tags?: string[] } }[] = JSON.parse(
    project.read(row.file)
  ).cells;
  const tagged = cells.flatMap(({ cell_type, metadata: { tags = [] } }) => {
    const valuesOf = (pattern: RegExp) => tags.flatMap(tag => pattern.exec(tag)?.[1] ?? []);
    const [name] = valuesOf(/^(?:step|block):(.+)/);
    const [gpus = ''] = valuesOf(/^limit:nvidia.com\/gpu:(.+)/);
    return cell_type === 'code' && name
      ? { name, after: expect.arrayContaining(valuesOf(/^prev:(.+)/)), compute: { gpus } }
      : [];
  });
  expect(tagged.length).toBeGreaterThan(1);
  expect((await project.json('plan', row.file)).steps).toMatchObject(tagged);
});

test.each(publicFiles('elyra'))('$file plans, or names each node that prevents it', async row => {
  const project = projectOf(row);
  const flows: { nodes: ISavedNode[] }[] = JSON.parse(project.read(row.file)).pipelines;
  const nodes = flows.flatMap(flow => flow.nodes).filter(({ type }) => type === 'execution_node');
  const fileOf = ({ app_data }: ISavedNode) => app_data.component_parameters?.filename ?? '';
  const nameOf = (node: ISavedNode) =>
    node.app_data.label || path.parse(fileOf(node)).name || node.app_data.ui_data.label;
  const canRun = (node: ISavedNode) =>
    /^execute-(notebook|python)-node$/.test(node.op ?? '') &&
    existsSync(path.join(project.folder, row.file, '..', fileOf(node)));

  const { status, stdout, stderr } = await project.slipway('plan', row.file, '--json');
  const named = [...stderr.matchAll(/^The node "(.*)" cannot run\./gm)].map(([, name]) => name);
  expect(named.sort()).toEqual(
    nodes
      .filter(node => !canRun(node))
      .map(nameOf)
      .sort()
  );
  expect(status).toBe(named.length ? 2 : 0);
  if (named.length) {
    return;
  }
  const steps: IPlanned[] = JSON.parse(stdout).steps;
  const linked = ({ inputs = [] }: ISavedNode) =>
    inputs
      .flatMap(({ links = [] }) => links)
      .map(link => nameOf(nodes.find(({ id }) => id === link.node_id_ref)!));
  expect(new Map(steps.map(({ name, after }) => [name, after]))).toEqual(
    new Map(nodes.map(node => [nameOf(node), linked(node)]))
  );
  steps.forEach(({ after }, at) =>
    expect(steps.slice(0, at).map(({ name }) => name)).toEqual(expect.arrayContaining(after))
  );
});
