import { useVirtualizer } from '@tanstack/react-virtual';
import React, { useDeferredValue, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { stripAnsi } from '../../core/log/screen';
import { isActive } from '../../core/runs/state';
import { Empty, LinkButton, TextInput } from '../common/controls';
import { useModel } from '../common/model';
import { useTrans } from '../common/view';
import { Ansi } from './ansi';
import type { RunPageModel } from './model';

const LINE_PIXELS = 18;
const LONGEST_LINE = 20_000;

/** Only the lines in view are in the page, so a long log costs no more than a short one. */
export function Log({ model }: { model: RunPageModel }) {
  const trans = useTrans();
  const { run, step, screen, offset, isLogRead } = useModel(model);
  const [search, setSearch] = useState('');
  const [following, setFollowing] = useState(true);
  const find = useDeferredValue(search);
  const scroller = useRef<HTMLDivElement>(null);
  const all = screen.lines;
  const state = run?.steps.find(({ name }) => name === step)?.state ?? run?.state;
  const lines = useMemo(
    () =>
      find && offset
        ? all.filter(line => stripAnsi(line.text).toLowerCase().includes(find.toLowerCase()))
        : all,
    [all, find, offset]
  );
  const rows = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_PIXELS,
    overscan: 30
  });
  useLayoutEffect(() => {
    if (following) {
      scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
    }
  }, [following, lines.length, run]);

  return (
    <div className="jp-slipway-Log">
      <div className="jp-slipway-Log-bar">
        <TextInput
          type="search"
          aria-label={trans.__('Search the log')}
          placeholder={trans.__('Search the log')}
          value={search}
          onChange={setSearch}
        />
        <span className="jp-slipway-Muted" role="status">
          {find && trans._n('%1 matching line', '%1 matching lines', lines.length)}
        </span>
        {!following && (
          <LinkButton onClick={() => setFollowing(true)}>{trans.__('Go to the end')}</LinkButton>
        )}
      </div>
      <div
        ref={scroller}
        className="jp-slipway-Log-lines jp-RenderedText"
        role="log"
        aria-label={trans.__('Log')}
        aria-live="off"
        tabIndex={0}
        onScroll={({ currentTarget: box }) =>
          setFollowing(box.scrollHeight - box.scrollTop - box.clientHeight < LINE_PIXELS)
        }
      >
        {all.length === 0 && state && isLogRead && (
          <Empty>
            {isActive(state) || state === 'waiting'
              ? trans.__('Waiting for the first output…')
              : trans.__('There is no output.')}
          </Empty>
        )}
        <pre
          style={{ height: rows.getTotalSize(), paddingTop: rows.getVirtualItems().at(0)?.start }}
        >
          {rows.getVirtualItems().map(({ index }) => {
            const { kind, text, cell } = lines[index];
            return (
              <div
                key={index}
                className="jp-slipway-Log-line"
                data-kind={kind}
                style={{ height: LINE_PIXELS }}
              >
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
