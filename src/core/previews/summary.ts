import { SlipwayError } from '../../contract/errors';
import { FactName, type Part, ValueSummary } from '../../contract/previews';
import { isFields } from '../fields';
import type { PreviewDraft } from './draft';
import { bounded } from './limits';

/** The preview of a variable, from what the runner wrote when it saved it. */
export function summaryPreview(pythonType: string, json: unknown): PreviewDraft {
  if (json === null || json === undefined) {
    const reason = `No summary was saved with this ${pythonType}, and a preview never unpickles; load it into a notebook, or run its step again.`;
    return { kind: 'none', reason };
  }
  if (isFields(json) && typeof json.version === 'number' && json.version > 1) {
    return { kind: 'none', reason: 'A newer Slipway wrote its summary; upgrade to see it.' };
  }
  const summary = ValueSummary.safeParse(json).data;
  if (!summary) {
    throw new SlipwayError('invalid', 'Its summary is damaged; load it into a notebook instead.');
  }
  const { table, png, notes, layers, values, text } = summary;
  if (table) {
    return { kind: 'table', table: bounded(table), dialect: null, notes };
  }
  if (png) {
    return { kind: 'image', mimeType: 'image/png', base64: png, notes };
  }
  const known: Record<string, string> = { ...summary.facts, class: pythonType };
  const facts = FactName.options.filter(name => name in known);
  const parts: Part[] = [{ kind: 'facts', facts: facts.map(name => [name, known[name]]) }];
  for (const topic of ['parameters', 'fitted'] as const) {
    if (summary[topic]?.length) {
      parts.push({ kind: 'pairs', topic, pairs: summary[topic] });
    }
  }
  if (layers) {
    parts.push({ kind: 'table', topic: 'layers', table: bounded(layers) });
  }
  if (values) {
    parts.push({ kind: 'table', topic: null, table: bounded(values) });
  }
  if (text) {
    parts.push({ kind: 'text', text });
  }
  return { kind: 'summary', parts, notes };
}
