import React from 'react';
import type { LiveInput, ScheduleInputs } from '../../contract/schedules';
import { formatBytes } from '../../core/format';
import { useTrans } from '../common/view';

const FILES_NAMED = 5;

/** What all runs of a schedule have in common, and what each finds anew. */
export function Inputs({ inputs: { frozen, live } }: { inputs: ScheduleInputs }) {
  const trans = useTrans();
  const { files } = frozen;
  const named = files.names.slice(0, FILES_NAMED).join(', ');
  const bundle =
    files.count > FILES_NAMED
      ? trans.__('%1 and %2 more', named, files.count - FILES_NAMED)
      : named;
  const ofKind = (kind: LiveInput['kind']) =>
    live.flatMap(input => (input.kind === kind ? input.name : []));
  const code = [
    trans._n('%1 cell', '%1 cells', frozen.cells),
    trans._n('%1 step', '%1 steps', frozen.steps)
  ];
  return (
    <>
      <Group
        title={trans.__('Frozen')}
        help={trans.__('Copies, which change only with "Update from notebook".')}
        rows={[
          [trans.__('Code'), [trans.__('%1 in %2, with their compute', ...code)]],
          [trans.__('Files'), files.count ? [`${bundle} (${formatBytes(files.bytes)})`] : []],
          [trans.__('Parameters'), Object.entries(frozen.values).map(pair => pair.join(' = '))],
          [trans.__('Image'), frozen.images]
        ]}
      />
      <Group
        title={trans.__('Read live')}
        help={trans.__('Each run gets these as they are then, and whatever else the code fetches.')}
        rows={[
          [trans.__('Image tag'), ofKind('image')],
          [trans.__('Volumes'), ofKind('volume')],
          [trans.__('Secrets'), ofKind('secret')],
          [trans.__('Addresses'), ofKind('url')],
          [trans.__('Paths in the pod'), ofKind('path')]
        ]}
      />
    </>
  );
}

function Group({ title, help, rows }: { title: string; help: string; rows: [string, string[]][] }) {
  return (
    <section aria-label={title}>
      <h4>{title}</h4>
      <div className="jp-slipway-Muted">{help}</div>
      <dl className="jp-slipway-ScheduleInputs">
        {rows
          .filter(([, values]) => values.length > 0)
          .map(([name, values]) => (
            <React.Fragment key={name}>
              <dt>{name}</dt>
              {values.map(value => (
                <dd key={value}>{value}</dd>
              ))}
            </React.Fragment>
          ))}
      </dl>
    </section>
  );
}
