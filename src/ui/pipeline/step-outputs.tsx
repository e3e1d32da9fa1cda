import React, { useState } from 'react';
import type { OutlineStep } from '../../contract/outline';
import { LinkButton } from '../common/controls';
import { useTrans } from '../common/view';

const FIRST_SHOWN = 8;

interface IOutputsProps {
  step: OutlineStep;
  /** The ticks that the user has set. */
  saved: Record<string, boolean>;
  /** Undefined removes a tick from the file. */
  onChange(outputs: Record<string, boolean | undefined>): void;
}

export function Outputs({ step, saved, onChange }: IOutputsProps) {
  const trans = useTrans();
  const [showsAll, setShowsAll] = useState(false);
  const ticks = new Map([...Object.entries(step.outputs), ...Object.entries(saved)]);
  const bound = new Set(step.variables);
  const names = [...new Set([...bound, ...Object.keys(saved).filter(name => saved[name])])];
  const shown = names.filter((name, index) => showsAll || index < FIRST_SHOWN || ticks.has(name));
  return (
    <div className="jp-slipway-Field" role="group" aria-label={trans.__('Outputs')}>
      <div className="jp-slipway-Field-label">
        {trans.__('Outputs')}
        <span>{trans.__('kept with the run')}</span>
      </div>
      <div className="jp-slipway-Outputs">
        {shown.map(name => (
          <label
            key={name}
            className="jp-slipway-Check"
            title={bound.has(name) ? name : trans.__('This step no longer sets %1', name)}
          >
            <input
              type="checkbox"
              checked={ticks.get(name) ?? false}
              // An absent tick would let the runner keep a model that it finds fitted.
              onChange={({ target: { checked } }) =>
                onChange({ [name]: checked || bound.has(name) ? checked : undefined })
              }
            />
            {bound.has(name) ? <code>{name}</code> : <del>{name}</del>}
          </label>
        ))}
      </div>
      {shown.length < names.length && (
        <LinkButton onClick={() => setShowsAll(true)}>
          {trans._n('Show %1 more variable', 'Show %1 more variables', names.length - shown.length)}
        </LinkButton>
      )}
      {names.length === 0 && (
        <div className="jp-slipway-Muted">{trans.__('This step sets no variables.')}</div>
      )}
    </div>
  );
}
