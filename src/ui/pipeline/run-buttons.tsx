import React, { type ReactNode, useState } from 'react';
import { computeProblems } from '../../core/plan/compute';
import { parameterProblem } from '../../core/plan/parameters';
import { Button } from '../common/controls';
import { useModel } from '../common/model';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import type { PlanModel } from './plan-model';

/** Run, and where there are steps to spare, Run what changed; or why neither can start. */
export function RunButtons({ plan, children }: { plan: PlanModel; children?: ReactNode }) {
  const { app, trans } = useWorkbench().lab;
  const { typed, preview } = useModel(plan);
  const { outline } = useModel(plan.outline);
  const [starting, setStarting] = useState<string | null>(null);
  const steps = outline?.steps ?? [];
  const fault = outline?.warnings.find(({ blocks }) => blocks)?.message;
  const wrongParameter = preview?.parameters
    .filter(({ name }) => Object.hasOwn(typed, name))
    .map(parameter => parameterProblem(parameter, typed[parameter.name]))
    .find(Boolean);
  const [wrongCompute] = steps.flatMap(({ name, compute }) =>
    Object.values(computeProblems(compute)).map(problem =>
      steps.length > 1 ? trans.__('Step %1: %2', name, problem) : problem
    )
  );
  const obstacle = fault ?? wrongParameter ?? wrongCompute;
  const button = (command: string, label: string, title?: string) => (
    <Button
      primary={command === CommandIDs.runNotebook}
      disabled={Boolean(starting ?? obstacle)}
      title={obstacle ?? title}
      onClick={() => {
        setStarting(command);
        void app.commands
          .execute(command, { path: plan.outline.context.path })
          .finally(() => setStarting(null));
      }}
    >
      {starting === command ? trans.__('Starting…') : label}
    </Button>
  );
  return (
    <>
      <div className="jp-slipway-RunButtons">
        {button(CommandIDs.runNotebook, trans.__('Run'))}
        {steps.length > 1 &&
          button(
            CommandIDs.runChanged,
            trans.__('Run what changed'),
            trans.__('Reuse the steps whose code, parameters, inputs, files and image are the same')
          )}
        {children}
      </div>
      {obstacle && (
        <div className="jp-slipway-Muted">
          {fault
            ? trans.__('Mend the marked error to run.')
            : wrongParameter || steps.length === 1
              ? trans.__('Correct the marked field to run.')
              : wrongCompute}
        </div>
      )}
    </>
  );
}
