import { useEffect, useRef, useState } from 'react';
import type { LogEntry } from '../../contract/journal';
import { stripAnsi } from '../../core/log/screen';
import { inSlices } from '../common/slices';

interface IFound {
  all: LogEntry[];
  revision: number;
  find: string;
  lines: LogEntry[];
}

/** The lines that hold `find`; null until they are known. New output waits for the search to end. */
export function useMatches(all: LogEntry[], revision: number, find: string): LogEntry[] | null {
  const [found, setFound] = useState<IFound | null>(null);
  const latest = useRef({ all, revision });
  useEffect(() => void (latest.current = { all, revision }));
  const isDue =
    find !== '' && (found?.find !== find || found.revision !== revision || found.all !== all);
  useEffect(() => {
    const stop = new AbortController();
    if (isDue) {
      const [searched, needle] = [latest.current, find.toLowerCase()];
      const lines: LogEntry[] = [];
      void inSlices(
        searched.all,
        line => stripAnsi(line.text).toLowerCase().includes(needle) && lines.push(line),
        stop.signal
      ).then(() => stop.signal.aborted || setFound({ ...searched, find, lines }));
    }
    return () => stop.abort();
  }, [find, isDue, found]);
  return found?.find === find ? found.lines : null;
}
