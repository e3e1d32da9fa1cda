const SECONDS = { d: 86_400, h: 3600, m: 60, s: 1 };
const PART = /(\d+(?:\.\d+)?)\s*(d|h|min|m|s|$)\s*/gy;

/** Seconds from "90", "45s", "10 min" or "1h 30m". Null for any other text, and for no time. */
export function parseDuration(text: string): number | null {
  const typed = text.trim().toLowerCase();
  const parts = [...typed.matchAll(PART)];
  // The 30 of "1h 30" could be minutes or seconds.
  const isClear = parts.length === 1 || parts.every(([, , unit]) => unit);
  const isWhole = parts.map(([part]) => part).join('') === typed;
  const seconds = parts.reduce(
    (sum, [, amount, unit]) => sum + Number(amount) * SECONDS[(unit[0] ?? 's') as 's'],
    0
  );
  return isClear && isWhole && seconds > 0 && Number.isFinite(seconds) ? seconds : null;
}

/** In the largest unit that leaves nothing over, so that it reads back as the same time. */
export function typedDuration(seconds: number): string {
  const [unit, size] = Object.entries(SECONDS).find(([, one]) => seconds % one === 0) ?? ['s', 1];
  return `${seconds / size}${unit}`;
}
