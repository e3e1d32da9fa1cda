import { Graph, layout } from '@dagrejs/dagre';
import type { LineageEdge } from '../../contract/artifacts';

export const NODE = { width: 190, height: 44 };
const LABEL = { perCharacter: 6.2, height: 14, longest: 26 };

export interface IPoint {
  x: number;
  y: number;
}

export interface ILaidEdge extends LineageEdge {
  /** For an SVG path. */
  path: string;
  /** Its label, cut short, and the middle of that. */
  text: string;
  at: IPoint;
}

export interface ILaidOut {
  /** The middle of each node. */
  places: Map<string, IPoint>;
  edges: ILaidEdge[];
  width: number;
  height: number;
}

/** Data flows downwards. `labelOf` gives the words on an edge. */
export function layOut(
  nodes: { id: string }[],
  edges: LineageEdge[],
  labelOf: (edge: LineageEdge) => string
): ILaidOut {
  const graph = new Graph();
  graph.setGraph({ nodesep: 16, edgesep: 10, ranksep: 26 });
  nodes.forEach(({ id }) => graph.setNode(id, { ...NODE }));
  const texts = edges.map(edge => {
    const whole = labelOf(edge);
    const text = whole.length > LABEL.longest ? `${whole.slice(0, LABEL.longest - 1)}…` : whole;
    const size = text ? { width: text.length * LABEL.perCharacter, height: LABEL.height } : {};
    graph.setEdge(edge.from, edge.to, { ...size, labelpos: 'c' });
    return text;
  });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    places: new Map(nodes.map(({ id }) => [id, { x: graph.node(id).x, y: graph.node(id).y }])),
    edges: edges.map((edge, at) => {
      const { points, x = 0, y = 0 } = graph.edge(edge.from, edge.to);
      return { ...edge, path: curveThrough(points), text: texts[at], at: { x, y } };
    }),
    width,
    height
  };
}

/** Each inner point bends the line, which passes through the middles between them. */
function curveThrough([first, ...rest]: IPoint[]): string {
  const bends = rest.slice(0, -1).map((point, at) => {
    const next = rest[at + 1];
    const isLast = at === rest.length - 2;
    const to = isLast ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${point.x} ${point.y} ${to.x} ${to.y}`;
  });
  return `M${first.x} ${first.y}${bends.join('') || `L${rest[0].x} ${rest[0].y}`}`;
}
