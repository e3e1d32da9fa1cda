import React, { type ReactNode, useDeferredValue, useLayoutEffect, useRef, useState } from 'react';
import type { LogEntry } from '../../contract/journal';
import { colourOf } from '../charts/labels';
import { Empty, LinkButton, Notice, TextInput } from '../common/controls';
import { useTrans } from '../common/view';
import { Ansi } from './ansi';
import { useMatches } from './log-matches';
import { useRows } from './log-rows';

const LINE_PIXELS = 18;
const LONGEST_LINE = 20_000;

interface ILogProps {
  /** They are changed in place, and `revision` with them. It is 0 until some have been read. */
  lines: LogEntry[];
  revision: number;
  /** How many earlier lines are not among them. */
  dropped?: number;
  /** Whether output may yet come. */
  isOpen: boolean;
  /** For the bar above the lines. */
  controls?: ReactNode;
  /** What stands before a line of a merged log. */
  prefixOf(rank: number): string;
}

/** Only the lines in view are in the page, so a long log costs no more than a short one. */
export function Log({ lines: all, revision, dropped = 0, isOpen, controls, prefixOf }: ILogProps) {
  const trans = useTrans();
  const [search, setSearch] = useState('');
  const [following, setFollowing] = useState(true);
  const find = useDeferredValue(search);
  const scroller = useRef<HTMLDivElement>(null);
  const matches = useMatches(all, revision, find);
  const lines = find ? (matches ?? []) : all;
  const { first, end, top, height, measure } = useRows(scroller, lines.length, LINE_PIXELS);
  useLayoutEffect(() => {
    if (following) {
      scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
    }
    measure();
  }, [following, lines.length, isOpen, measure]);

  return (
    <div className="jp-slipway-Log">
      <div className="jp-slipway-Log-bar">
        {controls}
        <TextInput
          type="search"
          aria-label={trans.__('Search the log')}
          placeholder={trans.__('Search the log')}
          value={search}
          onChange={setSearch}
        />
        <span className="jp-slipway-Muted" role="status">
          {find &&
            (matches
              ? trans._n('%1 matching line', '%1 matching lines', lines.length)
              : trans.__('Searching…'))}
        </span>
        {!following && (
          <LinkButton onClick={() => setFollowing(true)}>{trans.__('Go to the end')}</LinkButton>
        )}
      </div>
      {dropped > 0 && (
        <Notice kind="info">
          {trans.__(
            'The first %1 lines are not shown; read the whole log from the command line.',
            dropped.toLocaleString()
          )}
        </Notice>
      )}
      <div
        ref={scroller}
        className="jp-slipway-Log-lines jp-RenderedText"
        role="log"
        aria-label={trans.__('Log')}
        aria-live="off"
        tabIndex={0}
        onScroll={({ currentTarget: box }) => {
          setFollowing(box.scrollHeight - box.scrollTop - box.clientHeight < LINE_PIXELS);
          measure();
        }}
      >
        {all.length === 0 && revision > 0 && (
          <Empty>
            {isOpen ? trans.__('Waiting for the first output…') : trans.__('There is no output.')}
          </Empty>
        )}
        <pre style={{ height, paddingTop: top }}>
          {lines.slice(first, end).map(({ kind, text, cell, rank }, at) => {
            return (
              <div
                key={first + at}
                className="jp-slipway-Log-line"
                data-kind={kind}
                title={kind === 'note' ? text : undefined}
                style={{ height: LINE_PIXELS }}
              >
                {rank !== undefined && (
                  <span
                    className="jp-slipway-Log-prefix"
                    style={{ color: `var(${colourOf(rank)})` }}
                  >
                    {prefixOf(rank)}{' '}
                  </span>
                )}
                {cell === undefined ? (
                  <Ansi
                    text={text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text}
                    find={find}
                  />
                ) : (
                  trans.__('Cell %1', cell + 1)
                )}
              </div>
            );
          })}
        </pre>
      </div>
    </div>
  );
}
