import type { TranslationBundle } from '@jupyterlab/translation';
import React, { useMemo, useState } from 'react';
import type { ArtifactPreview, Table } from '../../contract/previews';
import { Checkbox } from '../common/controls';
import { HeadedTable } from '../common/headed-table';
import { useTrans } from '../common/view';
import { Grid } from './grid';

type TablePreview = Extract<ArtifactPreview, { kind: 'table' }>;

export function rowsLabel(trans: TranslationBundle, { rows, rowCount }: Table): string {
  const shown = rows.length.toLocaleString();
  if (rowCount === rows.length) {
    return trans._n('%2 row', '%2 rows', rowCount, shown);
  }
  return rowCount === null
    ? trans._n('The first row', 'The first %2 rows', rows.length, shown)
    : trans.__('The first %1 of %2 rows', shown, rowCount.toLocaleString());
}

export function columnsLabel(trans: TranslationBundle, { columns, columnCount }: Table): string {
  return columnCount === columns.length
    ? trans._n('%1 column', '%1 columns', columnCount)
    : trans.__('%1 of %2 columns', columns.length, columnCount.toLocaleString());
}

/** What is unusual about the way a file is written. */
function dialectLabels(trans: TranslationBundle, { dialect, encoding }: TablePreview): string[] {
  const separators: Record<string, string> = {
    ',': '',
    ';': trans.__('semicolons'),
    '\t': trans.__('tabs'),
    '|': trans.__('vertical bars')
  };
  return [
    dialect && dialect.separator !== ','
      ? (separators[dialect.separator] ?? dialect.separator)
      : '',
    dialect?.decimal === ',' ? trans.__('decimal commas') : '',
    encoding && encoding !== 'utf-8' ? encoding.toUpperCase() : ''
  ].filter(Boolean);
}

function Schema({ table }: { table: Table }) {
  const trans = useTrans();
  const examples = useMemo(
    () => table.columns.map((_, at) => table.rows.find(row => row[at])?.[at]),
    [table]
  );
  return (
    <div className="jp-slipway-Preview-scroller" tabIndex={0}>
      <HeadedTable
        className="jp-slipway-Schema"
        heads={[trans.__('Column'), trans.__('Type'), trans.__('Example')]}
      >
        {table.columns.map(({ name, type }, at) => (
          <tr key={at}>
            <th scope="row">{name}</th>
            <td>{type}</td>
            <td>{examples[at]}</td>
          </tr>
        ))}
      </HeadedTable>
    </div>
  );
}

export function TableView({ preview, name }: { preview: TablePreview; name: string }) {
  const trans = useTrans();
  const [isSchema, setSchema] = useState(false);
  const { table } = preview;
  const facts = [
    rowsLabel(trans, table),
    columnsLabel(trans, table),
    ...dialectLabels(trans, preview)
  ];
  return (
    <>
      <div className="jp-slipway-Preview-bar">
        <span>{facts.join(' · ')}</span>
        <Checkbox label={trans.__('Schema')} checked={isSchema} onChange={setSchema} />
      </div>
      {isSchema ? <Schema table={table} /> : <Grid table={table} label={name} />}
    </>
  );
}
