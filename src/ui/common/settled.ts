import { useEffect, useState } from 'react';

const TYPING_MS = 300;

/** The text, once the typing pauses. */
export function useSettled(text: string, pauseMs = TYPING_MS): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), pauseMs);
    return () => clearTimeout(timer);
  }, [text, pauseMs]);
  return settled;
}
