import type { UsageRecord } from '../../contract/records';
import type { UsageSeries } from '../../contract/run-usage';
import { type Figures, meansIn } from './spans';

const MOST_POINTS = 300;
const SHORTEST_STEP_MS = 1000;

/** One member's records on one time axis. A GPU goes by its place, since a new pod gets others. */
export function seriesOf(records: UsageRecord[]): Omit<UsageSeries, 'step' | 'replica'> {
  const start = Math.min(...records.map(({ since }) => since));
  const length = Math.max(...records.map(({ time }) => time)) - start;
  // Intervals that are shorter than the samples would draw stairs.
  const spans = records.flatMap(record => record.spans).sort((a, b) => a - b);
  const usual = spans.at(spans.length >> 1) ?? 0;
  const step = Math.max(Math.ceil(length / MOST_POINTS), usual, SHORTEST_STEP_MS);
  const window = { start, step, count: Math.max(Math.ceil(length / step), 1) };
  const means = (pick: (record: UsageRecord) => Figures | undefined) =>
    meansIn(
      window,
      records.map(record => ({ ...record, values: pick(record) ?? [] }))
    );
  const fullest = records.reduce((a, b) => (b.gpus.length >= a.gpus.length ? b : a));
  return {
    window,
    cpu: means(({ cpu }) => cpu),
    memory: means(({ memory }) => memory),
    gpus: fullest.gpus.map(({ name, memoryTotal }, at) => ({
      name,
      memoryTotal,
      utilisation: means(({ gpus }) => gpus.at(at)?.utilisation),
      memory: means(({ gpus }) => gpus.at(at)?.memory)
    }))
  };
}
