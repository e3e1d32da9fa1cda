import { useEffect, useState } from 'react';

/** The time, renewed each second while `ticking`. */
export function useNow(ticking: boolean): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => tick(count => count + 1), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}
