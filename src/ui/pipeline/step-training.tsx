import React from 'react';
import type { Training } from '../../contract/training';
import { FRAMEWORK_NAMES } from '../../core/training/gang';
import { LinkButton } from '../common/controls';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { kindLabel, nodesLabel } from '../train/labels';

interface IStepTrainingProps {
  path: string;
  step: string;
  /** As the step has saved it. */
  training: Training | null;
  onRemove(): void;
}

export function StepTraining({ path, step, training, onRemove }: IStepTrainingProps) {
  const { app, trans } = useWorkbench().lab;
  const open = () => app.commands.execute(CommandIDs.train, { path, step });
  if (!training) {
    return <LinkButton onClick={open}>{trans.__('Train this step…')}</LinkButton>;
  }
  const { nodes, framework, kind } = training;
  const facts = [
    trans.__('Every run trains it on %1', nodesLabel(trans, nodes)),
    framework && FRAMEWORK_NAMES[framework],
    kind && kindLabel(trans, kind)
  ];
  return (
    <div className="jp-slipway-Field" role="group" aria-label={trans.__('Training')}>
      <div className="jp-slipway-Field-label">
        <label>{trans.__('Training')}</label>
        <div className="jp-slipway-Actions">
          <LinkButton onClick={open}>{trans.__('Change…')}</LinkButton>
          <LinkButton title={trans.__('Its compute stays as it is.')} onClick={onRemove}>
            {trans.__('Remove')}
          </LinkButton>
        </div>
      </div>
      <div className="jp-slipway-Muted">{facts.filter(Boolean).join(' · ')}</div>
    </div>
  );
}
