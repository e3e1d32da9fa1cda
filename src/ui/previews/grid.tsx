import { useVirtualizer } from '@tanstack/react-virtual';
import React, { useId, useMemo, useRef, useState } from 'react';
import type { Table } from '../../contract/previews';
import { useTrans } from '../common/view';
import { widthsOf } from './widths';

const ROW_PX = 24;
const HEADER_PX = 40;
const GUTTER_PX = 52;

interface ICell {
  row: number;
  column: number;
}

/** Where a key takes the cursor, perhaps beyond the edge. */
function moved(from: ICell, event: React.KeyboardEvent, page: number): ICell | undefined {
  const { row, column } = from;
  const isFar = event.ctrlKey || event.metaKey;
  return {
    ArrowUp: { row: row - 1, column },
    ArrowDown: { row: row + 1, column },
    ArrowLeft: { row, column: column - 1 },
    ArrowRight: { row, column: column + 1 },
    PageUp: { row: row - page, column },
    PageDown: { row: row + page, column },
    Home: { row: isFar ? 0 : row, column: 0 },
    End: { row: isFar ? Infinity : row, column: Infinity }
  }[event.key];
}

/** Draws only the cells in sight. The value under the cursor is written out below. */
export function Grid({ table, label }: { table: Table; label: string }) {
  const trans = useTrans();
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [cursor, setCursor] = useState<ICell | null>(null);
  const widths = useMemo(() => widthsOf(table), [table]);
  const { columns, rows } = table;
  const down = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    paddingStart: HEADER_PX,
    scrollPaddingStart: HEADER_PX,
    overscan: 8
  });
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: at => widths[at],
    paddingStart: GUTTER_PX,
    scrollPaddingStart: GUTTER_PX,
    overscan: 3
  });
  const onKeyDown = (event: React.KeyboardEvent) => {
    const page = Math.floor((event.currentTarget.clientHeight - HEADER_PX) / ROW_PX);
    const to = cursor && moved(cursor, event, page);
    if (to) {
      event.preventDefault();
      const row = Math.max(0, Math.min(to.row, rows.length - 1));
      const column = Math.max(0, Math.min(to.column, columns.length - 1));
      setCursor({ row, column });
      // The two share one element, and each would undo the other's scrolling.
      const [top] = down.getOffsetForIndex(row, 'auto') ?? [];
      const [left] = across.getOffsetForIndex(column, 'auto') ?? [];
      event.currentTarget.scrollTo({ top, left });
    }
  };
  const inSight = across.getVirtualItems();
  const cellProps = ({ index, start, size }: (typeof inSight)[number]) => ({
    'aria-colindex': index + 2,
    'data-numeric': columns[index].isNumeric || undefined,
    style: { left: start, width: size }
  });
  const missing = <i className="jp-slipway-Grid-null">{trans.__('null')}</i>;
  const hasCells = rows.length > 0 && columns.length > 0;
  return (
    <>
      <div
        ref={scroller}
        className="jp-slipway-Grid"
        role="grid"
        aria-label={label}
        aria-readonly
        aria-rowcount={rows.length + 1}
        aria-colcount={columns.length + 1}
        aria-activedescendant={cursor ? `${id}-${cursor.row}-${cursor.column}` : undefined}
        tabIndex={0}
        onFocus={() => hasCells && setCursor(now => now ?? { row: 0, column: 0 })}
        onKeyDown={onKeyDown}
      >
        <div role="rowgroup" style={{ width: across.getTotalSize(), height: down.getTotalSize() }}>
          <div
            role="row"
            aria-rowindex={1}
            className="jp-slipway-Grid-head"
            style={{ height: HEADER_PX }}
          >
            <div
              role="columnheader"
              aria-colindex={1}
              aria-label={trans.__('Row')}
              style={{ width: GUTTER_PX }}
            />
            {inSight.map(item => {
              const { name, type } = columns[item.index];
              return (
                <div
                  key={item.index}
                  role="columnheader"
                  title={`${name}\n${type}`}
                  {...cellProps(item)}
                >
                  <strong>{name}</strong>
                  <small>{type}</small>
                </div>
              );
            })}
          </div>
          {down.getVirtualItems().map(({ index: row, start }) => (
            <div
              key={row}
              role="row"
              aria-rowindex={row + 2}
              style={{ top: start, height: ROW_PX }}
            >
              <div role="rowheader" aria-colindex={1} style={{ width: GUTTER_PX }}>
                {row + 1}
              </div>
              {inSight.map(item => (
                <div
                  key={item.index}
                  id={`${id}-${row}-${item.index}`}
                  role="gridcell"
                  aria-selected={cursor?.row === row && cursor.column === item.index}
                  onMouseDown={() => setCursor({ row, column: item.index })}
                  {...cellProps(item)}
                >
                  {rows[row][item.index] ?? missing}
                </div>
              ))}
            </div>
          ))}
        </div>
      </div>
      {cursor && (
        <div className="jp-slipway-Grid-value" tabIndex={0}>
          <strong>{columns[cursor.column].name}</strong>
          <span>{rows[cursor.row][cursor.column] ?? missing}</span>
        </div>
      )}
    </>
  );
}
