import { useVirtualizer } from '@tanstack/react-virtual';
import React, {
  type ReactNode,
  useDeferredValue,
  useLayoutEffect,
  useMemo,
  useRef,
  useState
} from 'react';
import type { LogEntry } from '../../contract/journal';
import { stripAnsi } from '../../core/log/screen';
import { colourOf } from '../charts/labels';
import { Empty, LinkButton, TextInput } from '../common/controls';
import { useTrans } from '../common/view';
import { Ansi } from './ansi';

const LINE_PIXELS = 18;
const LONGEST_LINE = 20_000;

interface ILogProps {
  /** They are changed in place, and `revision` with them. It is 0 until some have been read. */
  lines: LogEntry[];
  revision: number;
  /** Whether output may yet come. */
  isOpen: boolean;
  /** For the bar above the lines. */
  controls?: ReactNode;
  /** What stands before a line of a merged log. */
  prefixOf(rank: number): string;
}

/** Only the lines in view are in the page, so a long log costs no more than a short one. */
export function Log({ lines: all, revision, isOpen, controls, prefixOf }: ILogProps) {
  const trans = useTrans();
  const [search, setSearch] = useState('');
  const [following, setFollowing] = useState(true);
  const find = useDeferredValue(search);
  const scroller = useRef<HTMLDivElement>(null);
  const lines = useMemo(
    () =>
      find && revision
        ? all.filter(line => stripAnsi(line.text).toLowerCase().includes(find.toLowerCase()))
        : all,
    [all, find, revision]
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
  }, [following, lines.length, isOpen]);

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
        {all.length === 0 && revision > 0 && (
          <Empty>
            {isOpen ? trans.__('Waiting for the first output…') : trans.__('There is no output.')}
          </Empty>
        )}
        <pre
          style={{ height: rows.getTotalSize(), paddingTop: rows.getVirtualItems().at(0)?.start }}
        >
          {rows.getVirtualItems().map(({ index }) => {
            const { kind, text, cell, rank } = lines[index];
            return (
              <div
                key={index}
                className="jp-slipway-Log-line"
                data-kind={kind}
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
