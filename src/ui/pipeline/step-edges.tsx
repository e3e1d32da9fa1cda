import { closeIcon } from '@jupyterlab/ui-components';
import React from 'react';
import type { OutlineStep } from '../../contract/outline';
import { taggedName } from '../../core/notebook/step-starts';
import { IconButton } from '../common/controls';
import { useTrans } from '../common/view';
import { EdgeList } from '../graph/edge-list';

interface IStepEdgesProps {
  step: OutlineStep;
  /** The names in its `prev:` tags. */
  asked: string[];
  /** The names of the steps that this notebook's tags start above it. */
  above: string[];
  onSelect(name: string): void;
  onAdd(from: string): void;
  onRemove(from: string): void;
}

/** What a step waits for. Only an edge that a tag makes can be removed. */
export function StepEdges({ step, asked, above, onSelect, onAdd, onRemove }: IStepEdgesProps) {
  const trans = useTrans();
  const drawn = step.after.map(taggedName);
  const dangling = asked.filter(name => !above.includes(name) && !drawn.includes(name));
  const candidates = above.filter(name => name !== taggedName(step.name) && !asked.includes(name));
  const removal = (from: string) => (
    <IconButton
      icon={closeIcon}
      label={trans.__('Remove the edge from %1', from)}
      onClick={() => onRemove(from)}
    />
  );
  return (
    <div className="jp-slipway-Field" role="group" aria-label={trans.__('Waits for')}>
      <div className="jp-slipway-Field-label">{trans.__('Waits for')}</div>
      {(step.edges.length > 0 || dangling.length === 0) && (
        <EdgeList
          edges={step.edges}
          onSelect={onSelect}
          action={({ from }) => asked.includes(taggedName(from)) && removal(taggedName(from))}
        />
      )}
      <ul className="jp-slipway-Edges">
        {dangling.map(name => (
          <li key={name}>
            <div>
              {name}
              <div className="jp-slipway-Problem">{trans.__('No step above has this name')}</div>
            </div>
            {removal(name)}
          </li>
        ))}
      </ul>
      {candidates.length > 0 && (
        <select
          className="jp-slipway-Input"
          aria-label={trans.__('Add an edge')}
          title={trans.__('Wait for an earlier step, for a reason that the code does not show')}
          value=""
          onChange={({ target }) => onAdd(target.value)}
          onKeyDown={openInsteadOfChoosing}
        >
          <option value="" hidden>
            {trans.__('Also wait for…')}
          </option>
          {candidates.map(name => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
    </div>
  );
}

/** In a closed list an arrow key chooses at once, which here would add an edge. */
function openInsteadOfChoosing(event: React.KeyboardEvent<HTMLSelectElement>): void {
  if (event.key.startsWith('Arrow')) {
    event.preventDefault();
    event.currentTarget.showPicker?.();
  }
}
