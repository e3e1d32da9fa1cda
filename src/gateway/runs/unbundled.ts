import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Failure } from '../../contract/records';

/** Bundling cannot see a path that is wholly computed; say so when that is what went wrong. */
export function unbundledFile(failure: Failure, source: string): string | null {
  if (failure.kind !== 'exception' || !/^(File|Module)NotFoundError$/.test(failure.name)) {
    return null;
  }
  const [, quoted, bare] = /'([^']+)'|^(.+) not found/.exec(failure.message) ?? [];
  const missing = quoted ?? bare ?? '';
  const name = failure.name.startsWith('Module') ? `${missing.replaceAll('.', '/')}.py` : missing;
  return missing && !path.isAbsolute(name) && existsSync(path.join(path.dirname(source), name))
    ? `${name} is beside the notebook but was not sent; add it under Files in the Pipeline panel, or pass --include.`
    : null;
}
