import * as z from 'zod';
import type { Part, RocPoint } from '../../contract/previews';
import { isFields } from '../fields';
import { shortened } from './limits';

const MOST_POINTS = 1000;
const MOST_CLASSES = 100;
const MOST_SLICES = 24;
const MOST_SCALARS = 500;

export interface ICharts {
  parts: Part[];
  notes: string[];
}

/** ML Metadata wraps an array under `list`, and an object under `struct`. */
function unwrapped(value: unknown): unknown {
  const isWrapped = isFields(value) && Object.keys(value).length === 1;
  return isWrapped ? (value.list ?? value.struct ?? value) : value;
}

// Protobuf's JSON leaves out a zero, and scikit-learn's first threshold is infinite.
const Rate = z.number().min(0).max(1).default(0);
const Points = z
  .array(
    z.object({
      recall: Rate,
      falsePositiveRate: Rate,
      confidenceThreshold: z.number().nullable().catch(null)
    })
  )
  .min(1);

const Counts = z.array(z.number().nonnegative());
const Matrix = z.object({
  annotationSpecs: z.array(z.object({ displayName: z.union([z.string(), z.number()]) })).min(1),
  rows: z.array(z.union([Counts, z.object({ row: Counts }).transform(({ row }) => row)]))
});

const Slices = z.array(
  z.object({
    slice: z.union([z.string(), z.number()]),
    sliceClassificationMetrics: z.record(z.string(), z.unknown())
  })
);

export function addRoc(charts: ICharts, title: string | null, given: RocPoint[]): void {
  const points = given.toSorted(
    (a, b) => a.falsePositiveRate - b.falsePositiveRate || a.truePositiveRate - b.truePositiveRate
  );
  const area = points.slice(1).reduce((sum, point, at) => {
    const height = (point.truePositiveRate + points[at].truePositiveRate) / 2;
    return sum + height * (point.falsePositiveRate - points[at].falsePositiveRate);
  }, 0);
  const spansAll = points[0].falsePositiveRate === 0 && points.at(-1)!.falsePositiveRate === 1;
  const stride = Math.ceil(points.length / MOST_POINTS);
  charts.parts.push({
    kind: 'roc',
    title,
    points: points.filter((_, at) => at % stride === 0 || at === points.length - 1),
    area: spansAll ? area : null
  });
}

/** `countOf` is asked only for the classes that are shown. */
export function addMatrix(
  charts: ICharts,
  title: string | null,
  classes: string[],
  countOf: (row: number, column: number) => number
): void {
  const labels = classes.slice(0, MOST_CLASSES).map(label => shortened(label, 100));
  const counts = labels.map((_, row) => labels.map((_, column) => countOf(row, column)));
  charts.parts.push({ kind: 'matrix', title, labels, counts });
  if (classes.length > labels.length) {
    charts.notes.push(`The matrix shows the first ${labels.length} of ${classes.length} classes.`);
  }
}

function addClassification(charts: ICharts, title: string | null, from: Record<string, unknown>) {
  const of = title === null ? '' : ` of ${title}`;
  if (from.confidenceMetrics !== undefined) {
    const points = Points.safeParse(unwrapped(from.confidenceMetrics)).data?.map(point => ({
      falsePositiveRate: point.falsePositiveRate,
      truePositiveRate: point.recall,
      threshold: point.confidenceThreshold
    }));
    if (points) {
      addRoc(charts, title, points);
    } else {
      charts.notes.push(`The ROC curve${of} is left out: it is not a list of rates from 0 to 1.`);
    }
  }
  if (from.confusionMatrix !== undefined) {
    const { annotationSpecs = [], rows = [] } =
      Matrix.safeParse(unwrapped(from.confusionMatrix)).data ?? {};
    const labels = annotationSpecs.map(({ displayName }) => `${displayName}`);
    if (labels.length && [rows, ...rows].every(({ length }) => length === labels.length)) {
      addMatrix(charts, title, labels, (row, column) => rows[row][column]);
    } else {
      charts.notes.push(
        `The confusion matrix${of} is left out: it lacks a count for each pair of classes.`
      );
    }
  }
}

/** The ROC curves and confusion matrices in what Kubeflow Pipelines calls an artifact's metadata. */
export function classificationCharts(metadata: Record<string, unknown>): ICharts {
  const charts: ICharts = { parts: [], notes: [] };
  addClassification(charts, null, metadata);
  if (metadata.evaluationSlices !== undefined) {
    const slices = Slices.safeParse(unwrapped(metadata.evaluationSlices)).data;
    for (const { slice, sliceClassificationMetrics } of slices?.slice(0, MOST_SLICES) ?? []) {
      addClassification(charts, shortened(`${slice}`, 100), sliceClassificationMetrics);
    }
    if (!slices) {
      charts.notes.push('The slices are left out: each needs a name and its metrics.');
    } else if (slices.length > MOST_SLICES) {
      charts.notes.push(`These are the first ${MOST_SLICES} of ${slices.length} slices.`);
    }
  }
  return charts;
}

export function scalarCharts(entries: [string, unknown][]): ICharts {
  const values = entries.filter((entry): entry is [string, number] => Number.isFinite(entry[1]));
  const isCut = values.length > MOST_SCALARS;
  return {
    parts: values.length ? [{ kind: 'scalars', values: values.slice(0, MOST_SCALARS) }] : [],
    notes: isCut ? [`These are the first ${MOST_SCALARS} of ${values.length} metrics.`] : []
  };
}

/** All the charts in an artifact's metadata. */
export function chartsOf(metadata: Record<string, unknown>): ICharts {
  const all = [scalarCharts(Object.entries(metadata)), classificationCharts(metadata)];
  return { parts: all.flatMap(({ parts }) => parts), notes: all.flatMap(({ notes }) => notes) };
}
