import { onlySet } from '../fields';

const LISTS = ['index-url', 'extra-index-url', 'find-links'];
/** With a password or a token, or on this machine. */
const PRIVATE = /^(?!https?:\/\/)|^[^/]*\/\/([^/]*@|(localhost|127\.[\d.]+|\[::1\])[:/])|\?/;

/**
 * The variables that give pip in a pod the user's indexes. If a pod cannot be told one of them,
 * it gets none: a public index could answer for a private package's name.
 */
export function indexVariables(settings: Record<string, string>): Record<string, string> {
  const [first, extra, links] = LISTS.map(
    name => settings[name]?.split(/\s+/).filter(Boolean) ?? []
  );
  const isOff = /^(1|true|yes|on)$/i.test(settings['no-index'] ?? '');
  if (isOff || [...first, ...extra].some(url => PRIVATE.test(url))) {
    return { PIP_NO_INDEX: '1' };
  }
  return onlySet({
    PIP_INDEX_URL: first.join(' '),
    PIP_EXTRA_INDEX_URL: extra.join(' '),
    PIP_FIND_LINKS: links.filter(url => !PRIVATE.test(url)).join(' '),
    PIP_TRUSTED_HOST: settings['trusted-host']?.replace(/\s+/g, ' ') ?? ''
  });
}
