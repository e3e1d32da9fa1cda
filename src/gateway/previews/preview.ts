import { SlipwayError } from '../../contract/errors';
import type { ArtifactPreview } from '../../contract/previews';
import { completed, type PreviewDraft } from '../../core/previews/draft';
import { chartsOf } from '../../core/previews/metrics';
import { summaryPreview } from '../../core/previews/summary';
import { Reader } from './content';
import { filePreview } from './file';
import type { IBytes, IPreviewSubject } from './subject';
import { causeOf } from './unreadable';

async function read(subject: IPreviewSubject, bytes: IBytes): Promise<PreviewDraft> {
  const file = new Reader(bytes);
  const [outcome] = await Promise.allSettled([filePreview(subject, file)]);
  // A store that is away must not pass for a damaged file, or for one with fewer columns.
  if (file.failure) {
    throw file.failure.error;
  }
  if (outcome.status === 'rejected') {
    throw new SlipwayError(
      'invalid',
      `${subject.name} cannot be read (${causeOf(outcome.reason)}); save it to look into it, or make it again.`
    );
  }
  return outcome.value;
}

/** Reads under 16 MB of any artifact, and runs none of it. */
export async function previewOf(subject: IPreviewSubject): Promise<ArtifactPreview> {
  const { pythonType, pipelinesType, bytes, summary, metadata } = subject;
  if (pythonType !== null) {
    return completed(summaryPreview(pythonType, summary));
  }
  const charts = chartsOf(metadata);
  const hasCharts = charts.parts.length + charts.notes.length > 0;
  // Metrics of Pipelines have an address, at which there is usually nothing.
  if (hasCharts && (!bytes?.size || pipelinesType?.endsWith('Metrics'))) {
    return completed({ kind: 'metrics', ...charts });
  }
  return completed(
    bytes ? await read(subject, bytes) : { kind: 'none', reason: 'It has no file and no numbers.' }
  );
}
