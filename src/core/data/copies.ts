import type { CopyOffer, Size, StepData } from '../../contract/data';
import { formatBytes, listed } from '../format';

export function formatSize({ bytes, isPartial }: Size): string {
  return `${isPartial ? '> ' : ''}${formatBytes(bytes)}`;
}

/** One sentence on why a volume is in the way, and how to send a copy instead. */
export function describeOffer({ volume, why, paths, size }: CopyOffer): string {
  const cause = {
    'one-node': `The claim "${volume}" ties it to this server's node`,
    'one-pod': `The claim "${volume}" serves this server alone`,
    unmountable: `The volume "${volume}" cannot be mounted where it runs`,
    burst: `A step that bursts cannot read the volume "${volume}"`
  }[why];
  const flags = paths.map(
    name => `--copy ${/^[\w./~-]+$/.test(name) ? name : JSON.stringify(name)}`
  );
  const how = flags.length > 3 ? `--copy for each of ${listed(paths)}` : flags.join(' ');
  return `${cause}; to send a reusable copy (${formatSize(size)}) instead, press Copy under Files in the Pipeline panel, or pass ${how}.`;
}

/** A refusal or a reason for waiting, with the offer of a copy if that may help. */
export function withOffer(message: string, data: StepData | undefined): string {
  const { claims = [], text } = data?.offer ?? {};
  const mayHelp = /\bnodes?\b/i.test(message) || claims.some(name => message.includes(`"${name}"`));
  return text && mayHelp ? `${message} ${text}` : message;
}
