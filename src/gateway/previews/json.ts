import { isFields } from '../../core/fields';
import type { PreviewDraft } from '../../core/previews/draft';
import { inertNotebook } from '../../core/previews/inert-notebook';
import { indented, parseJson } from '../../core/previews/json-text';
import { chartsOf, classificationCharts, type ICharts } from '../../core/previews/metrics';
import type { IText } from './decode';
import { viewerCharts } from './viewers';

export const LONGEST_TEXT = 500_000;
export const CUT_NOTE = 'Only the start is shown; save the file to see all of it.';

function chartsIn(json: unknown, isMetrics: boolean): ICharts | null {
  if (!isFields(json)) {
    return null;
  }
  const isNumbers = isMetrics && Object.values(json).every(Number.isFinite);
  const charts =
    isNumbers || classificationCharts(json).parts.length ? chartsOf(json) : viewerCharts(json);
  return charts?.parts.length ? charts : null;
}

/** Null if all of it is there, and is not JSON. */
export function jsonPreview({ text, isWhole }: IText, isMetrics: boolean): PreviewDraft | null {
  const format = 'json';
  const json = isWhole ? parseJson(text) : null;
  if (json === undefined) {
    return null;
  }
  const notebook = inertNotebook(json);
  if (notebook) {
    return { kind: 'notebook', format, ...notebook };
  }
  const charts = chartsIn(json, isMetrics);
  if (charts) {
    return { kind: 'metrics', format, ...charts };
  }
  const laidOut = indented(text, LONGEST_TEXT);
  const notes = laidOut.isCut || !isWhole ? [CUT_NOTE] : [];
  return { kind: 'json', format, text: laidOut.text, notes };
}
