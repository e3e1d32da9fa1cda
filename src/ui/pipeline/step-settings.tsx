import React, { useState } from 'react';
import { type Compute, MOST_RETRIES, type StepOptions } from '../../contract/notebook';
import type { OutlineStep } from '../../contract/outline';
import type { OptionChanges } from '../../core/notebook/saved-options';
import { computeProblems } from '../../core/plan/compute';
import { parseDuration, typedDuration } from '../../core/plan/duration';
import { RunsOn } from '../burst/choice';
import { runsOn } from '../burst/names';
import { Section, TextField } from '../common/controls';
import { useModel } from '../common/model';
import { useWorkbench } from '../common/view';
import { computeLabel } from '../graph/labels';
import { ComputeFields, withProfileName } from './compute';

interface IStepSettingsProps {
  stepId: string;
  step: OutlineStep;
  /** The step's own. */
  options: StepOptions;
  /** The notebook's own. */
  notebook?: Compute;
  isSole: boolean;
  onChange(changes: OptionChanges): void;
}

export function StepSettings(props: IStepSettingsProps) {
  const { stepId, step, options, notebook, isSole, onChange } = props;
  const { lab, connection } = useWorkbench();
  const { trans } = lab;
  useModel(connection);
  const [isOpen, setOpen] = useState(false);
  const { compute, retries, timeout } = options;
  const target = runsOn(connection.target, notebook, compute);
  const problems = computeProblems(compute);
  const hasProblem = Object.keys(problems).length > 0;
  const hasOwn = Object.values(compute).some(value => Object.keys(value ?? {}).length);
  if (hasProblem && !isOpen) {
    setOpen(true);
  }
  const help = compute.burst
    ? trans.__(
        'Sizes and the environment come from the notebook; its image, Secrets and volumes are not those of %1.',
        compute.burst
      )
    : target === 'local'
      ? trans.__(
          "An empty field takes the notebook's value. This machine uses only the environment."
        )
      : trans.__("An empty field takes the notebook's value.");
  return (
    <>
      <RunsOn
        value={compute.burst ?? ''}
        inherited={notebook?.burst}
        problem={problems.burst}
        onChange={changes => onChange({ compute: changes })}
      />
      <div key={stepId} className="jp-slipway-Pair">
        <NumberField
          label={trans.__('Retries')}
          placeholder="0"
          saved={retries ? String(retries) : ''}
          parse={text => (/^\d+$/.test(text) && Number(text) <= MOST_RETRIES ? Number(text) : null)}
          problem={trans.__('Write a whole number up to %1.', MOST_RETRIES)}
          onChange={value => onChange({ retries: value ?? 0 })}
        />
        <NumberField
          label={trans.__('Timeout')}
          placeholder={trans.__('Such as 30m')}
          saved={timeout ? typedDuration(timeout) : ''}
          parse={parseDuration}
          problem={trans.__('Write it as 90s, 30m or 2h.')}
          onChange={value => onChange({ timeout: value })}
        />
      </div>
      {(!isSole || hasOwn) && (
        <Section
          title={trans.__('Step compute')}
          summary={withProfileName(step.compute, computeLabel(trans, step.compute))}
          open={isOpen}
          onToggle={setOpen}
        >
          {isOpen && (
            <>
              <div className="jp-slipway-Muted">{help}</div>
              <ComputeFields
                key={stepId}
                target={target}
                compute={compute}
                notebook={notebook}
                inherited={step.compute}
                forCluster
                onChange={changes => onChange({ compute: changes })}
              />
            </>
          )}
        </Section>
      )}
    </>
  );
}

interface INumberFieldProps {
  label: string;
  placeholder: string;
  saved: string;
  parse(text: string): number | null;
  /** Shown while the text cannot be parsed. */
  problem: string;
  /** Null for an empty field. */
  onChange(value: number | null): void;
}

/** Only a valid number reaches the notebook; leaving the field shows what is saved. */
function NumberField({ saved, parse, problem, onChange, ...field }: INumberFieldProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const isValid = (text: string) => !text.trim() || parse(text.trim()) !== null;
  return (
    <TextField
      {...field}
      value={typed ?? saved}
      problem={typed === null || isValid(typed) ? undefined : problem}
      onChange={text => {
        setTyped(text);
        if (isValid(text)) {
          onChange(parse(text.trim()));
        }
      }}
      onBlur={() => setTyped(null)}
    />
  );
}
