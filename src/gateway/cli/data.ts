import type { DataPath, DataPreview } from '../../contract/data';
import type { OutsideFile } from '../../contract/runs';
import { describeOffer, formatSize } from '../../core/data/copies';
import { listed } from '../../core/format';

/** The lines that `plan` prints. */
export function describeData({ paths, offers, downloader, modelCaches }: DataPreview): string[] {
  const cache = modelCaches.length
    ? [`Model downloads: kept on ${listed(modelCaches)}`]
    : downloader
      ? [
          `Model downloads: each run fetches those of ${downloader} anew; --model-cache CLAIM keeps them`
        ]
      : [];
  return [
    ...(paths.length ? ['Paths:'] : []),
    ...paths.map(
      entry =>
        `  ${entry.name}: ${stateOf(entry)}${entry.size ? ` (${formatSize(entry.size)})` : ''}`
    ),
    // The others are among the warnings.
    ...offers.filter(({ why }) => why === 'one-node').map(describeOffer),
    ...cache
  ];
}

/** The lines that `run` ends with. */
export function describeOutside(files: OutsideFile[]): string[] {
  const names = files.map(
    ({ name, isCredential }) => `  ${name}${isCredential ? ' (credentials)' : ''}`
  );
  return names.length
    ? [
        'It opened these beyond its bundle; for a cluster, pass --include for each that "plan" does not list:',
        ...names
      ]
    : [];
}

function stateOf({ state, volume, why = 'absent' }: DataPath): string {
  const reasons = {
    absent: 'no such file here',
    unmountable: `"${volume}" cannot be mounted there`,
    unchosen: 'too much to bundle unasked'
  };
  return {
    bundled: 'bundled',
    mounted: `mounted from "${volume}"`,
    present: 'there already',
    missing: `missing, ${reasons[why]}`
  }[state];
}
