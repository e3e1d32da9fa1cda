import { pythonText } from '../text/python';

/**
 * A cell that runs a script. It gets a process of its own, since a script may start an event loop
 * or spawn workers that import it. The digest makes an edited script another cell, for `--reuse`.
 */
export function scriptCell(name: string, digest: string, scriptArguments: string[] = []): string {
  const given = scriptArguments.map(text => `, ${pythonText(text)}`).join('');
  return `# The script's SHA-256 is ${digest}.
get_ipython().run_script(${pythonText(name)}${given})`;
}
