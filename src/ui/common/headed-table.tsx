import React, { type ReactNode } from 'react';

interface ITableProps {
  /** One that is false is left out. */
  heads: (string | false)[];
  label?: string;
  className?: string;
  /** Its rows. */
  children: ReactNode;
}

export function HeadedTable({ heads, label, className = '', children }: ITableProps) {
  return (
    <table className={`jp-slipway-Table ${className}`.trim()} aria-label={label}>
      <thead>
        <tr>
          {heads.map(
            (head, at) =>
              head !== false && (
                <th key={at} scope="col">
                  {head}
                </th>
              )
          )}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
