import { SlipwayError } from '../../contract/errors';
import { LIMITS, pastLimit } from '../../contract/limits';
import type { Flow, IPipelineFile, Link, Node } from './file';

/** A node that does work, wherever super nodes had put it. */
export interface IWorkNode {
  /** Unlike any other's. */
  name: string;
  node: Node;
  after: IWorkNode[];
}

/** A flow in one place: the top, or inside one super node. */
interface IScope {
  flow: Flow;
  outer: { scope: IScope; node: Node } | null;
  work: Map<Node, IWorkNode>;
  inner: Map<Node, IScope>;
  byId: Map<string, Node>;
}

/** What one search has met. Bindings can form a loop, or more paths than could ever be walked. */
type Passed = Map<IScope, Set<Link | Node>>;

function isNew(passed: Passed, scope: IScope, met: Link | Node): boolean {
  const known = passed.get(scope) ?? new Set();
  passed.set(scope, known);
  return known.size < known.add(met).size;
}

/** The pipeline's nodes with super nodes dissolved, each after those that it waits for. */
export function workNodes(file: IPipelineFile): IWorkNode[] {
  const nodes = new Flattening(file).nodes;
  if (nodes.length === 0) {
    throw new SlipwayError(
      'invalid',
      `${file.name} has no nodes; add a notebook or a script to it.`
    );
  }
  const ordered = new Set<IWorkNode>();
  const waiting = new Set(nodes);
  while (waiting.size) {
    const next = [...waiting].find(({ after }) => after.every(other => ordered.has(other)));
    if (!next) {
      throw new SlipwayError(
        'invalid',
        `The links of ${file.name} form a cycle (${cycleAmong(waiting).join(' → ')}); remove one of them.`
      );
    }
    ordered.add(next);
    waiting.delete(next);
  }
  return [...ordered];
}

export function propertiesOf({ node }: IWorkNode): Record<string, unknown> {
  return node.app_data.component_parameters;
}

/** All nodes that this one waits for, directly or not. */
export function ancestorsOf(node: IWorkNode): Set<IWorkNode> {
  const found = new Set(node.after);
  found.forEach(ancestor => ancestor.after.forEach(other => found.add(other)));
  return found;
}

function cycleAmong(waiting: Set<IWorkNode>): string[] {
  const trail: IWorkNode[] = [];
  let [node] = waiting;
  while (!trail.includes(node)) {
    trail.push(node);
    node = node.after.find(other => waiting.has(other))!;
  }
  return [...trail.slice(trail.indexOf(node)), node].reverse().map(({ name }) => name);
}

function labelOf({ app_data: { label, component_parameters, ui_data }, op, id }: Node): string {
  const stem = component_parameters.filename.replace(/^.*[/\\]/s, '').replace(/\.\w+$/, '');
  return (label || stem || ui_data.label || op || id).replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

class Flattening {
  readonly nodes: IWorkNode[] = [];
  private readonly names = new Set<string>();
  private opened = 0;

  constructor(private readonly file: IPipelineFile) {
    this.link(this.open(file.primary, null));
  }

  private open(flow: Flow, outer: IScope['outer']): IScope {
    const scope: IScope = { flow, outer, work: new Map(), inner: new Map(), byId: new Map() };
    this.opened += flow.nodes.length;
    if (this.opened > LIMITS.elyraNodes) {
      throw pastLimit(
        this.file.name,
        LIMITS.elyraNodes,
        'nodes',
        'split it into several pipelines'
      );
    }
    for (const node of flow.nodes) {
      if (scope.byId.size === scope.byId.set(node.id, node).size) {
        this.refuse(node, 'has the id of another node; delete it and add it again');
      } else if (node.type === 'super_node') {
        scope.inner.set(node, this.open(this.insideOf(node, scope), { scope, node }));
      } else if (node.type !== 'binding') {
        const work = { name: this.freeName(labelOf(node)), node, after: [] };
        scope.work.set(node, work);
        this.nodes.push(work);
      }
    }
    return scope;
  }

  private insideOf(node: Node, scope: IScope): Flow {
    const flow = this.file.flows.find(({ id }) => id === node.subflow_ref.pipeline_id_ref);
    if (!flow) {
      this.refuse(
        node,
        'is a super node whose inside is not in the file; delete it and make it again'
      );
    }
    for (let around: IScope | undefined = scope; around; around = around.outer?.scope) {
      if (around.flow === flow) {
        this.refuse(node, 'is a super node that holds itself; delete it and make it again');
      }
    }
    return flow;
  }

  private freeName(label: string): string {
    let name = label;
    for (let copy = 2; this.names.has(name); copy += 1) {
      name = `${label} (${copy})`;
    }
    this.names.add(name);
    return name;
  }

  private link(scope: IScope): void {
    scope.work.forEach(
      (work, node) => (work.after = [...new Set(this.before(scope, node, new Map()))])
    );
    scope.inner.forEach(inner => this.link(inner));
  }

  private before(scope: IScope, node: Node, passed: Passed): IWorkNode[] {
    const own = node.inputs
      .flatMap(port => port.links)
      .filter(link => isNew(passed, scope, link))
      .flatMap(link => this.behind(scope, node, link, passed));
    if (!scope.outer) {
      return own;
    }
    // A super node's port leads to a binding or straight to a node; failing both, to all of them.
    const leadsTo = (port: Node['inputs'][number], { id }: Node) =>
      port.subflow_node_ref === id || port.id === `${id}_inPort`;
    const ports = scope.outer.node.inputs.filter(
      port => leadsTo(port, node) || !scope.flow.nodes.some(other => leadsTo(port, other))
    );
    const entrance = { ...scope.outer.node, inputs: ports };
    const isEntered = ports.length > 0 || scope.outer.node.inputs.length === 0;
    return isEntered ? [...own, ...this.before(scope.outer.scope, entrance, passed)] : own;
  }

  /** The working nodes at the far end of a link. */
  private behind(scope: IScope, asker: Node, link: Link, passed: Passed): IWorkNode[] {
    const source = scope.byId.get(link.node_id_ref);
    if (!source) {
      this.refuse(
        asker,
        `has a link from a node that does not exist (${link.node_id_ref}); remove the link, or restore that node`
      );
    }
    return this.through(scope, source, link.port_id_ref, passed);
  }

  private through(scope: IScope, node: Node, portId: string, passed: Passed): IWorkNode[] {
    const [work, inner] = [scope.work.get(node), scope.inner.get(node)];
    if (!inner) {
      return work ? [work] : isNew(passed, scope, node) ? this.before(scope, node, passed) : [];
    }
    const port = node.outputs.find(({ id }) => id === portId);
    const exit =
      inner.flow.nodes.find(({ id }) => id === port?.subflow_node_ref) ??
      inner.flow.nodes.find(({ id }) => `${id}_outPort` === portId);
    const exits = exit ? [exit] : inner.flow.nodes;
    return exits.length
      ? exits.flatMap(other => this.through(inner, other, '', passed))
      : this.before(scope, node, passed);
  }

  private refuse(node: Node, fault: string): never {
    throw new SlipwayError('invalid', `The node "${labelOf(node)}" of ${this.file.name} ${fault}.`);
  }
}
