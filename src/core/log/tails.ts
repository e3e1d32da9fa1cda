import type { JobLog } from '../../contract/jobs';

type Line = JobLog['lines'][number];

/** Follows logs of which each answer holds only the end, and so overlaps the answer before. */
export class Tails {
  /** For each replica, the time of its last line and how many lines had that time. */
  private readonly ends = new Map<string, { time: number; count: number }>();

  /** `isBroken` says that lines before or among the new ones were missed. */
  take({ lines, cut }: JobLog): { fresh: Line[]; isBroken: boolean } {
    const before = new Map(this.ends);
    const overlapping = new Set<string>();
    const repeats = new Map<string, number>();
    const fresh = lines.filter(({ replica, time }) => {
      const end = before.get(replica);
      if (!end || time > end.time) {
        return true;
      }
      overlapping.add(replica);
      repeats.set(replica, (repeats.get(replica) ?? 0) + Number(time === end.time));
      return repeats.get(replica)! > end.count;
    });
    for (const { replica, time } of fresh) {
      const end = this.ends.get(replica);
      this.ends.set(replica, { time, count: end?.time === time ? end.count + 1 : 1 });
    }
    return { fresh, isBroken: cut && fresh.some(({ replica }) => !overlapping.has(replica)) };
  }
}

/** Each text is a pod's log with the kubelet's timestamps, of at most `most` lines. */
export function mergeLogs(logs: { replica: string; text: string }[], most: number): JobLog {
  const each = logs.map(({ replica, text }) =>
    text.split('\n').flatMap(line => {
      const space = line.indexOf(' ');
      const time = Date.parse(line.slice(0, space));
      return space > 0 && Number.isFinite(time)
        ? { replica, time, text: line.slice(space + 1) }
        : [];
    })
  );
  return {
    lines: each.flat().sort((a, b) => a.time - b.time),
    cut: each.some(lines => lines.length >= most)
  };
}
