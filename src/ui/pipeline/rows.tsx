import { closeIcon } from '@jupyterlab/ui-components';
import React, { type ReactNode, useState } from 'react';
import { IconButton, LinkButton } from '../common/controls';
import { useTrans } from '../common/view';

interface IRowsProps<Row> {
  label: string;
  addLabel: string;
  help?: string;
  problem?: string;
  rows: Row[];
  blank: Row;
  onChange(rows: Row[]): void;
  children(row: Row, change: (changes: Partial<Row>) => void): ReactNode;
}

/** An editable list. A new row is saved only once something is typed into it. */
export function Rows<Row>({
  label,
  addLabel,
  help,
  problem,
  rows,
  blank,
  onChange,
  children
}: IRowsProps<Row>) {
  const trans = useTrans();
  const [adding, setAdding] = useState(false);
  const shown = adding ? [...rows, blank] : rows;
  const replace = (index: number, replacement: Row[]) => {
    setAdding(adding && index < rows.length);
    onChange([...rows.slice(0, index), ...replacement, ...rows.slice(index + 1)]);
  };
  return (
    <div className="jp-slipway-Field" role="group" aria-label={label}>
      <div className="jp-slipway-Field-label">
        <label>{label}</label>
        <LinkButton aria-label={addLabel} onClick={() => setAdding(true)}>
          {trans.__('Add')}
        </LinkButton>
      </div>
      {shown.map((row, index) => (
        <div key={index} className="jp-slipway-Row">
          <div>{children(row, changes => replace(index, [{ ...row, ...changes }]))}</div>
          <IconButton
            icon={closeIcon}
            label={trans.__('Remove')}
            onClick={() => replace(index, [])}
          />
        </div>
      ))}
      {shown.length > 0 && (
        <div className={problem ? 'jp-slipway-Problem' : 'jp-slipway-Muted'}>{problem ?? help}</div>
      )}
    </div>
  );
}
