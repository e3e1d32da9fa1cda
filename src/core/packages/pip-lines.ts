const INSTALL_LINE =
  /^[ \t]*(?:[%!][ \t]*)?(?:\S+ +-m +|uv +)?pip3? +(?:-\S+ +)*install\b((?:"[^"\n]*"|'[^'\n]*'|\\\r?\n|[^;&|\n])*)/gm;
const WORD = /"([^"]*)"|'([^']*)'|([^\s\\]\S*)/g;
const TAKES_A_VALUE =
  /^(-[cifCt]|--(constraint|(extra-)?index-url|find-links|trusted-host|target|prefix|root|src|proxy|cert|timeout|retries|platform|python-version|(no|only)-binary|upgrade-strategy|progress-bar|cache-dir|config-settings|root-user-action))$/;
const NAMES_AN_INDEX = /^(-[if]|--((extra-)?index-url|find-links|no-index))$/;
const NAMED = /^([A-Za-z0-9][\w.-]*)(?:\[([^\]]*)\])?\s*([<>=!~][^;]*)?(?:;.*)?$/;

/** One thing that pip is asked to install. */
export type PipRequest =
  | { kind: 'named'; text: string; name: string; extras: string[]; exactly: string | null }
  /** A folder, an archive or a repository. */
  | { kind: 'place'; text: string; place: string; extras: string[] }
  | { kind: 'file' | 'index'; text: string };

function normalName(name: string): string {
  return name
    .trim()
    .replace(/[-_.]+/g, '-')
    .toLowerCase();
}

/** Those of each line that installs with pip. */
export function pipRequestsIn(source: string): PipRequest[][] {
  const lines = source.includes('install') ? [...source.matchAll(INSTALL_LINE)] : [];
  return lines.map(([, rest]) => {
    const words = [...rest.replace(/\s(#|\d?>).*/s, '').matchAll(WORD)];
    return requestsAmong(words.map(([, double, single, bare]) => double ?? single ?? bare));
  });
}

export function requestsInFile(text: string): PipRequest[] {
  return text
    .replace(/\\\r?\n/g, ' ')
    .split(/\r?\n/)
    .map(line => line.replace(/(^|\s)(#|--hash).*/, '').trim())
    .flatMap(line => requestsAmong(line.startsWith('-') ? line.split(/\s+/) : [line]));
}

function requestsAmong(given: string[]): PipRequest[] {
  const words = given.flatMap(word => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  return words.flatMap((text, at): PipRequest[] => {
    const before = words[at - 1] ?? '';
    if (NAMES_AN_INDEX.test(text)) {
      return [{ kind: 'index', text }];
    }
    // IPython fills in a variable, so only the pod knows what that stands for.
    if (!text || text.startsWith('-') || /[{$]/.test(text) || TAKES_A_VALUE.test(before)) {
      return [];
    }
    if (/^(-[qU]*r|--requirement)$/.test(before)) {
      return [{ kind: 'file', text }];
    }
    const isPlace =
      /^[.~]|[/\\]|\.(whl|zip|tar\.gz)$/.test(text) || /^(-e|--editable)$/.test(before);
    if (isPlace) {
      const [, place, extras] =
        /^(?:[\w.-]+(?:\[[^[\]]*\])?\s*@\s*(?=[\w+]+:))?(.*?)(?:\[([^[\]]*)\])?$/s.exec(text)!;
      return [{ kind: 'place', text, place, extras: extrasIn(extras) }];
    }
    const [, name, extras, versions = ''] = NAMED.exec(text) ?? [];
    const exactly = /^==\s*([\w.+!]+)\s*$/.exec(versions)?.[1] ?? null;
    return name
      ? [{ kind: 'named', text, name: normalName(name), extras: extrasIn(extras), exactly }]
      : [];
  });
}

function extrasIn(list = ''): string[] {
  return list.split(',').map(normalName).filter(Boolean);
}

/** A repository's or an archive's address without its user, revision and fragment. */
export function bareAddress(url: string): string {
  return url
    .replace(/^git\+/, '')
    .replace(/(?<=:\/\/)[^/@]*@/, '')
    .replace(/[@#].*/s, '')
    .replace(/(?<!\/)\/+$/, '')
    .replace(/\.git$/, '');
}
