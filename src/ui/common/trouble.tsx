import React from 'react';
import { Notice } from './controls';
import { useTrans } from './view';

/** Why something cannot be read: a warning over what is still shown, and otherwise an error. */
export function Trouble({ message, stale }: { message?: string | null; stale: boolean }) {
  const trans = useTrans();
  return message ? (
    <Notice kind={stale ? 'warning' : 'error'}>
      {stale && <strong>{trans.__('Stale.')} </strong>}
      {message}
    </Notice>
  ) : null;
}
