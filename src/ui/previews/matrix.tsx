import React from 'react';
import type { Part } from '../../contract/previews';
import { numberLabel } from '../charts/labels';
import { useTrans } from '../common/view';

/** With more classes it takes a row of its own. */
const FEW_CLASSES = 6;
/** Of the colour. More would leave the numbers hard to read. */
const DEEPEST_PERCENT = 55;

/** Each row is shaded by its own total, so that a rare class shows as well as a common one. */
export function MatrixChart({ part }: { part: Extract<Part, { kind: 'matrix' }> }) {
  const trans = useTrans();
  const { labels, counts, title } = part;
  const heading =
    title === null ? trans.__('Confusion matrix') : trans.__('Confusion matrix: %1', title);
  return (
    <figure className="jp-slipway-Card jp-slipway-Matrix" data-large={labels.length > FEW_CLASSES}>
      <figcaption>
        <strong>{heading}</strong>
      </figcaption>
      <div tabIndex={0}>
        <table aria-label={heading}>
          <thead>
            <tr>
              <td />
              <th colSpan={labels.length} className="jp-slipway-Muted">
                {trans.__('Predicted')}
              </th>
            </tr>
            <tr>
              <th className="jp-slipway-Muted">{trans.__('Actual')}</th>
              {labels.map((label, at) => (
                <th key={at} scope="col" title={label}>
                  {label}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {counts.map((row, actual) => {
              const total = row.reduce((sum, count) => sum + count, 0) || 1;
              return (
                <tr key={actual}>
                  <th scope="row" title={labels[actual]}>
                    {labels[actual]}
                  </th>
                  {row.map((count, predicted) => (
                    <td
                      key={predicted}
                      data-correct={actual === predicted}
                      title={trans.__(
                        '%1 of the class %2',
                        `${numberLabel((100 * count) / total, 3)}%`,
                        labels[actual]
                      )}
                      style={
                        {
                          '--jp-slipway-share': `${(DEEPEST_PERCENT * count) / total}%`
                        } as React.CSSProperties
                      }
                    >
                      {Number.isInteger(count) ? count : numberLabel(count, 3)}
                    </td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </figure>
  );
}
