import React from 'react';
import { useTrans } from '../common/view';

const isShare = (value: number) => value >= 0 && value <= 1;

/** Only values from 0 to 1 get a bar: others have no scale in common. */
export function ScalarChart({ values }: { values: [string, number][] }) {
  const trans = useTrans();
  return (
    <figure className="jp-slipway-Card jp-slipway-Scalars">
      <figcaption>
        <strong>{trans.__('Metrics')}</strong>
        {values.some(([, value]) => isShare(value)) && (
          <span className="jp-slipway-Muted">{trans.__('bars run from 0 to 1')}</span>
        )}
      </figcaption>
      <table>
        <tbody>
          {values.map(([name, value], at) => (
            <tr key={at}>
              <th scope="row" title={name}>
                {name}
              </th>
              <td>{value}</td>
              <td>
                {isShare(value) && (
                  <div aria-hidden>
                    <div style={{ width: `${100 * value}%` }} />
                  </div>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </figure>
  );
}
