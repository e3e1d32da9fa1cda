import { type RefObject, useCallback, useEffect, useState } from 'react';
import { windowOf } from '../../core/log/window';

/** The rows in view, at a cost that their number does not change. Call `measure` on a scroll. */
export function useRows(scroller: RefObject<HTMLElement>, count: number, rowPixels: number) {
  const [scrolled, setScrolled] = useState(0);
  const [shown, setShown] = useState(0);
  const measure = useCallback(() => {
    setScrolled(scroller.current?.scrollTop ?? 0);
    setShown(scroller.current?.clientHeight ?? 0);
  }, [scroller]);
  useEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(scroller.current!);
    return () => observer.disconnect();
  }, [scroller, measure]);
  return { ...windowOf(count, rowPixels, scrolled, shown), measure };
}
