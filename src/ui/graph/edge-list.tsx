import React, { Fragment, type ReactNode } from 'react';
import type { Edge } from '../../contract/outline';
import { LinkButton } from '../common/controls';
import { useTrans } from '../common/view';
import { reasonLabel } from './labels';

interface IEdgeListProps {
  edges: Edge[];
  onSelect(name: string): void;
  action?(edge: Edge): ReactNode;
}

/** The edges into a step, each with what makes it. */
export function EdgeList({ edges, onSelect, action }: IEdgeListProps) {
  const trans = useTrans();
  if (edges.length === 0) {
    return <div className="jp-slipway-Muted">{trans.__('No other step; it starts at once.')}</div>;
  }
  return (
    <ul className="jp-slipway-Edges">
      {edges.map(edge => (
        <li key={edge.from}>
          <div>
            <LinkButton onClick={() => onSelect(edge.from)}>{edge.from}</LinkButton>{' '}
            {edge.variables.map(variable => (
              <Fragment key={variable}>
                <code>{variable}</code>{' '}
              </Fragment>
            ))}
            {edge.files.length > 0 && (
              <div className="jp-slipway-Muted">
                {trans._n('File: %2', 'Files: %2', edge.files.length, edge.files.join(', '))}
              </div>
            )}
            {edge.reasons.map(reason => (
              <div key={reason} className="jp-slipway-Muted">
                {reasonLabel(trans, reason)}
              </div>
            ))}
          </div>
          {action?.(edge)}
        </li>
      ))}
    </ul>
  );
}
