import { ScheduleFacts } from '../../contract/schedules';
import { parseCron } from './cron';
import { checkZone } from './zone';

/** Null for text that is not ours, is damaged, or is from a newer version. */
export function readFacts(text: string | undefined): ScheduleFacts | null {
  try {
    const facts = ScheduleFacts.parse(JSON.parse(text ?? ''));
    parseCron(facts.cron);
    return { ...facts, zone: checkZone(facts.zone) };
  } catch {
    return null;
  }
}
