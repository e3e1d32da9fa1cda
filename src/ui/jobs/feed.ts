import type { TranslationBundle } from '@jupyterlab/translation';
import type { Chart } from '../../contract/curves';
import type { JobLog } from '../../contract/jobs';
import type { LogEntry } from '../../contract/journal';
import { CurveCollector } from '../../core/curves/collector';
import { MergedScreen } from '../../core/log/merged';
import { Tails } from '../../core/log/tails';

interface IJobOutput {
  /** In a merged log, a line's `rank` is its replica's position in `replicas`. */
  lines: LogEntry[];
  dropped: number;
  revision: number;
  replicas: string[];
  /** By replica, for those that have any. */
  charts: Map<string, Chart[]>;
  isPartial: boolean;
}

/** A job's log and charts, kept from one poll to the next so that they outgrow the pods' tails. */
export class JobFeed {
  private readonly tails = new Tails();
  private readonly screen = new MergedScreen();
  private readonly collectors = new Map<string, CurveCollector>();
  private output: IJobOutput = {
    lines: this.screen.lines,
    dropped: this.screen.dropped,
    revision: 1,
    replicas: [],
    charts: new Map(),
    isPartial: false
  };

  constructor(
    private readonly trans: TranslationBundle,
    private readonly isMerged: boolean
  ) {}

  add(log: JobLog): IJobOutput {
    const { fresh, isBroken } = this.tails.take(log);
    if (fresh.length === 0) {
      return this.output;
    }
    const { revision, replicas, isPartial } = this.output;
    if (isBroken) {
      this.screen.add({ kind: 'note', text: `${this.trans.__('Earlier lines are left out.')}\n` });
    }
    for (const { replica, text } of fresh) {
      if (!this.collectors.has(replica)) {
        this.collectors.set(replica, new CurveCollector());
        replicas.push(replica);
      }
      const rank = this.isMerged ? replicas.indexOf(replica) : undefined;
      this.screen.add({ kind: 'stdout', text: `${text}\n`, rank });
      this.collectors.get(replica)!.addText(`${text}\n`);
    }
    const all = [...this.collectors].map(([name, one]) => [name, one.charts()] as const);
    const charts = new Map(all.filter(([, own]) => own.length));
    this.output = {
      lines: this.screen.lines,
      dropped: this.screen.dropped,
      revision: revision + 1,
      replicas,
      charts,
      isPartial: isPartial || isBroken
    };
    return this.output;
  }
}
