import type { Warning } from '../../contract/outline';
import { listed } from '../../core/format';
import type { ICollected } from '../bundle/collect';

export function fileWarnings(
  held: ICollected['held'],
  outside: ICollected['outside'],
  unusedMounts: boolean
): Warning[] {
  const named = (reason: string) =>
    held.filter(file => file.reason === reason).map(file => file.name);
  const choose = 'tick it under Files in the Pipeline panel, or pass --include';
  const about = (names: string[], say: (list: string) => string) =>
    names.length ? [{ message: say(listed(names)) }] : [];
  return [
    ...about(named('secret'), list => `Held back as credentials: ${list}. To send one, ${choose}.`),
    ...about(
      named('ignored'),
      list => `Held back by ignore rules: ${list}. To send one, ${choose}.`
    ),
    ...about(
      outside.filter(entry => entry.isInput).map(entry => entry.name),
      list =>
        `Absolute paths are not bundled: ${list}. Use a path relative to the notebook, or mount a volume there.`
    ),
    ...(unusedMounts ? [{ message: 'Secrets and volumes are not available to a local run.' }] : [])
  ];
}

/** For a run that bursts: another cluster may have another kind of processor. */
export function compiledWarnings(files: ICollected['files']): Warning[] {
  const names = files
    .map(({ name }) => name)
    .filter(name => /\.(so(\.\d+)*|dylib|pyd)$/.test(name));
  const message = `Compiled for this machine, and perhaps not for a burst target: ${listed(names)}. If it has another processor, install them in its image instead.`;
  return names.length ? [{ message }] : [];
}
