import { SlipwayError } from '../../contract/errors';

const OR_IGNORE = 'or list it in .slipwayignore';
const WAIT = 'wait until nothing writes there and run again';

const SENTENCES = {
  unreadable: `cannot be read; change its permissions, ${OR_IGNORE}`,
  loop: `leads into a loop of links; remove or correct the link, ${OR_IGNORE}`,
  linkAbove: `is a link to a folder that holds it; remove it, ${OR_IGNORE}`,
  pipe: `is a named pipe, which cannot be bundled; remove it, ${OR_IGNORE}`,
  socket: `is a socket, which cannot be bundled; remove it, ${OR_IGNORE}`,
  misnamed: `has a name that is not UTF-8; rename it, ${OR_IGNORE}`,
  changed: `changed while it was being bundled; ${WAIT}, ${OR_IGNORE}`,
  vanished: `vanished while it was being bundled; ${WAIT}, ${OR_IGNORE}`
};

export type Fault = keyof typeof SENTENCES;

export function refusal(name: string, fault: Fault): SlipwayError {
  return new SlipwayError('invalid', `${name || '.'} ${SENTENCES[fault]}.`);
}

/** For a file or folder that was there, and then gave an error with this code. */
export function readingRefusal(name: string, code: string | undefined): SlipwayError {
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    return refusal(name, 'vanished');
  }
  if (code === 'EACCES' || code === 'EPERM') {
    return refusal(name, 'unreadable');
  }
  return new SlipwayError(
    'invalid',
    `${name || '.'} cannot be read (${code}); check its file system, ${OR_IGNORE}.`
  );
}
