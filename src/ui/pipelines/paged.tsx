import React, { type ReactNode, useCallback, useEffect, useState } from 'react';
import type { IPage } from '../../contract/pipelines';
import { Button, Empty, TextInput } from '../common/controls';
import { HeadedTable } from '../common/headed-table';
import type { IPolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useTrans } from '../common/view';
import { useRead } from './hooks';

const PAGE = 20;

interface IPaged<Page> extends IPolled<Page> {
  /** How many pages come before this one. */
  position: number;
  previous(): void;
  next(): void;
}

/** A cursor holds only under the filters that gave it, so another `read` starts at the first page. */
export function usePaged<Page extends IPage<unknown>>(
  read: (paging: { limit: number; cursor?: string }) => Promise<Page>,
  pauseMs: number | null = null
): IPaged<Page> {
  const [trail, setTrail] = useState({ read, cursors: [] as string[] });
  if (trail.read !== read) {
    setTrail({ read, cursors: [] });
  }
  const cursors = trail.read === read ? trail.cursors : [];
  const cursor = cursors.at(-1);
  const polled = useRead(
    useCallback(() => read({ limit: PAGE, cursor }), [read, cursor]),
    pauseMs
  );
  const previous = useCallback(
    () => setTrail(last => ({ ...last, cursors: last.cursors.slice(0, -1) })),
    []
  );
  // The last item of a later page may have been archived or deleted.
  const isPastEnd = cursor !== undefined && polled.value?.items.length === 0;
  useEffect(() => (isPastEnd ? previous() : undefined), [isPastEnd, previous]);
  const following = polled.value?.next;
  return {
    ...polled,
    position: cursors.length,
    previous,
    next: () => following && setTrail({ read, cursors: [...cursors, following] })
  };
}

interface IPagedTableProps<Item> {
  paged: IPaged<IPage<Item>>;
  label: string;
  headings: string[];
  empty: string;
  row(item: Item): ReactNode;
}

export function PagedTable<Item>({ paged, label, headings, empty, row }: IPagedTableProps<Item>) {
  const trans = useTrans();
  const { value: page, problem, position, previous, next } = paged;
  const count = page?.items.length ?? 0;
  const first = position * PAGE + 1;
  return (
    <>
      <Trouble message={problem?.message} stale={count > 0} />
      <div className="jp-slipway-Browser-rows">
        {count === 0 && !problem && <Empty>{page ? empty : trans.__('Loading…')}</Empty>}
        {count > 0 && (
          <HeadedTable label={label} heads={headings}>
            {page?.items.map(row)}
          </HeadedTable>
        )}
      </div>
      {(position > 0 || page?.next) && (
        <nav className="jp-slipway-Pager" aria-label={trans.__('Pages')}>
          <span className="jp-slipway-Muted" role="status">
            {count > 0 && trans.__('%1 to %2 of %3', first, first + count - 1, page?.total)}
          </span>
          {/* Not `disabled`, which would lose the keyboard's focus while a page loads. */}
          <Button aria-disabled={position === 0} onClick={previous}>
            {trans.__('Newer')}
          </Button>
          <Button aria-disabled={!page?.next} onClick={next}>
            {trans.__('Older')}
          </Button>
        </nav>
      )}
    </>
  );
}

export function Search(props: { label: string; value: string; onChange(text: string): void }) {
  const { label, ...input } = props;
  return <TextInput type="search" aria-label={label} placeholder={label} {...input} />;
}

export function When({ time }: { time: number | null }) {
  const date = time === null ? null : new Date(time);
  return (
    date && (
      <time dateTime={date.toISOString()} title={date.toLocaleString()}>
        {date.toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })}
      </time>
    )
  );
}
