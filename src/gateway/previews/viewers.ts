import * as z from 'zod';
import { bounded, shortened } from '../../core/previews/limits';
import { addMatrix, addRoc, type ICharts, scalarCharts } from '../../core/previews/metrics';
import { numberStyle } from '../../core/previews/numbers';
import { recordsOf } from './delimited';

const MOST_VIEWERS = 24;
const MOST_RECORDS = 100_000;

const Metrics = z.object({
  metrics: z
    .array(z.object({ name: z.string(), numberValue: z.union([z.number(), z.string(), z.null()]) }))
    .min(1)
});

const Names = z.array(z.union([z.string(), z.number()]).transform(String)).catch([]);
const Viewer = z.object({
  type: z.enum(['markdown', 'web-app', 'table', 'roc', 'confusion_matrix', 'tensorboard']),
  storage: z.string().optional(),
  source: z.string(),
  header: Names,
  labels: Names,
  schema: z.array(z.object({ name: z.string() })).catch([])
});
type Viewer = z.infer<typeof Viewer>;
const Viewers = z.object({ outputs: z.array(z.unknown()).min(1) });

function rowsOf({ source }: Viewer): string[][] {
  return recordsOf(source, ',', MOST_RECORDS).rows.filter(row => row.some(value => value.trim()));
}

const numberIn = (text = '') => (text.trim() ? Number(text) : NaN);

/** Whether it could be drawn. */
function addViewer(charts: ICharts, viewer: Viewer): boolean {
  const { type, source, header, labels, schema } = viewer;
  if (type === 'markdown' || type === 'web-app') {
    charts.parts.push({ kind: type === 'markdown' ? type : 'html', text: source });
    return true;
  }
  const rows = rowsOf(viewer);
  if (type === 'table' && header.length) {
    const { columns } = numberStyle(header, rows, ',');
    const table = bounded({ columns, rows, rowCount: rows.length, columnCount: header.length });
    charts.parts.push({ kind: 'table', topic: null, table });
    return true;
  }
  if (type === 'roc') {
    const [fpr, tpr, thresholds] = ['fpr', 'tpr', 'threshold'].map(start =>
      schema.findIndex(({ name }) => name.startsWith(start))
    );
    const points = rows.map(row => ({
      falsePositiveRate: numberIn(row[fpr]),
      truePositiveRate: numberIn(row[tpr]),
      threshold: Number.isFinite(numberIn(row[thresholds])) ? numberIn(row[thresholds]) : null
    }));
    const rates = points.flatMap(point => [point.falsePositiveRate, point.truePositiveRate]);
    if (rates.length && rates.every(rate => rate >= 0 && rate <= 1)) {
      addRoc(charts, null, points);
      return true;
    }
  }
  if (type === 'confusion_matrix' && labels.length) {
    const counts = new Map(rows.map(([a, b, n]) => [`${a.trim()}\n${b?.trim()}`, numberIn(n)]));
    const known = new Set(labels);
    const isKnown = rows.every(([a, b]) => known.has(a.trim()) && known.has(b?.trim()));
    if (isKnown && [...counts.values()].every(count => count >= 0 && count < Infinity)) {
      addMatrix(charts, null, labels, (a, b) => counts.get(`${labels[a]}\n${labels[b]}`) ?? 0);
      return true;
    }
  }
  return false;
}

/** What `mlpipeline-metrics.json` or `mlpipeline-ui-metadata.json` holds. Null for other JSON. */
export function viewerCharts(json: unknown): ICharts | null {
  const metrics = Metrics.safeParse(json).data?.metrics;
  if (metrics) {
    return scalarCharts(metrics.map(it => [it.name, numberIn(`${it.numberValue ?? ''}`)]));
  }
  const outputs = Viewers.safeParse(json).data?.outputs ?? [];
  const viewers = outputs.slice(0, MOST_VIEWERS).map(output => Viewer.safeParse(output).data);
  if (!viewers.some(Boolean)) {
    return null;
  }
  const charts: ICharts = { parts: [], notes: [] };
  viewers.forEach((viewer, at) => {
    if (viewer && viewer.storage !== 'inline') {
      const source = shortened(viewer.source, 200);
      charts.notes.push(`Output ${at + 1} is kept at ${source}, which a preview does not fetch.`);
    } else if (!viewer || !addViewer(charts, viewer)) {
      charts.notes.push(`Output ${at + 1} is not in a form that can be drawn.`);
    }
  });
  if (outputs.length > MOST_VIEWERS) {
    charts.notes.push(`These are the first ${MOST_VIEWERS} of ${outputs.length} outputs.`);
  }
  return charts;
}
