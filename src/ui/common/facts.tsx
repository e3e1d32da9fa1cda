import React, { type ReactNode } from 'react';

/** A table of names and values. A row without a value is left out. */
export function Facts({ rows }: { rows: [string, ReactNode][] }) {
  return (
    <table className="jp-slipway-Table">
      <tbody>
        {rows
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td className="jp-mod-wide">{value}</td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}
