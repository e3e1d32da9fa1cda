import React from 'react';
import type { DataPath } from '../../contract/data';
import { formatSize } from '../../core/data/copies';
import { LinkButton } from '../common/controls';
import { useTrans } from '../common/view';

interface IPathsProps {
  paths: DataPath[];
  onInclude(name: string): void;
}

/** How each path that the code names will be there. */
export function Paths({ paths, onInclude }: IPathsProps) {
  const trans = useTrans();
  const states = {
    bundled: trans.__('bundled'),
    mounted: trans.__('mounted'),
    present: trans.__('in place'),
    missing: trans.__('missing')
  };
  const noteOn = ({ why, volume, size }: DataPath) => {
    const notes = {
      absent: trans.__('No such file here'),
      unmountable: trans.__('%1 cannot be mounted there', volume),
      unchosen: trans.__('Too much to bundle unasked')
    };
    return [why ? notes[why] : volume, size && formatSize(size)].filter(Boolean).join(' · ');
  };
  return (
    <ul className="jp-slipway-Paths" aria-label={trans.__('Paths in the code')}>
      {paths.map(entry => (
        <li key={entry.name} data-state={entry.state}>
          <span>{entry.name}</span>
          <span className="jp-slipway-Paths-state">{states[entry.state]}</span>
          <span className="jp-slipway-Muted">{noteOn(entry)}</span>
          {entry.why === 'unchosen' && (
            <LinkButton
              aria-label={trans.__('Include %1', entry.name)}
              onClick={() => onInclude(entry.name)}
            >
              {trans.__('Include')}
            </LinkButton>
          )}
        </li>
      ))}
    </ul>
  );
}
