import React, { useMemo } from 'react';
import { describeSize } from '../../core/profiles/describe';
import { leadingStep, stepsUpTo } from '../../core/tuning/joined-steps';
import { Button, Empty, LinkButton, Notice, Section } from '../common/controls';
import { FormFault } from '../common/form-fault';
import { Mark } from '../common/mark';
import { usePolled } from '../common/polled';
import { useSettled } from '../common/settled';
import { useWorkbench } from '../common/view';
import { Yaml } from '../common/yaml';
import { usePlace } from '../resources/hooks';
import { CommandIDs } from '../shell/ids';
import { ranksLabel } from '../train/labels';
import type { IFormProps } from './fields';

/** Room may come free, and a cluster come back, with no edit here. */
const AGAIN_MS = 15_000;

/** What starting the experiment would do, or why it would be refused. */
export function Verdict({ model, sweep, problems, preview: plan }: IFormProps) {
  const { app, trans } = useWorkbench().lab;
  const { isSubmitting, refusal } = model.state;
  const place = usePlace();
  const [wrong] = Object.values(problems);
  const typed = wrong ? '' : JSON.stringify(sweep);
  const settled = useSettled(typed);
  const read = useMemo(
    () => (settled && place ? () => model.preview(JSON.parse(settled)) : null),
    [model, settled, place]
  );
  const { value, problem } = usePolled(read, AGAIN_MS, plan);
  const isChecking = !wrong && (typed !== settled || !(value ?? problem));
  const obstacle = isChecking ? null : (problem?.message ?? value?.refusal);
  const { name, compute } = leadingStep(stepsUpTo(plan, sweep.step));
  const gang = plan.steps.find(step => step.name === name)!.training;
  const size = [gang && ranksLabel(trans, gang), compute.profile, describeSize(compute)];
  return (
    <>
      {wrong ? (
        <Empty>
          <FormFault message={wrong} />
        </Empty>
      ) : (
        <div className="jp-slipway-Verdict" aria-busy={isChecking}>
          {value && (
            <div className="jp-slipway-Verdict-size">
              <strong>
                {trans._n('%1 trial', '%1 trials, %2 at a time', value.trials, value.parallel)}
              </strong>
              <span className="jp-slipway-Muted">{size.filter(Boolean).join(' · ')}</span>
              <span>
                <LinkButton
                  title={trans.__('Change its image, size or training in the Pipeline panel')}
                  onClick={() => app.commands.execute(CommandIDs.showPipeline, { step: name })}
                >
                  {trans.__('Each has the compute of the step %1', name)}
                </LinkButton>
              </span>
            </div>
          )}
          {[...new Set([refusal, obstacle])].filter(Boolean).map(text => (
            <Notice key={text} kind="error">
              {text}
            </Notice>
          ))}
          {value?.notes.map(note => (
            <Notice key={note} kind="warning">
              {note}
            </Notice>
          ))}
          <div className="jp-slipway-Verdict-state" role="status">
            {(isChecking || !obstacle) && <Mark kind={isChecking ? 'running' : 'succeeded'} />}
            {isChecking ? trans.__('Checking…') : !obstacle && trans.__('Ready to tune.')}
          </div>
        </div>
      )}
      <div className="jp-slipway-RunButtons">
        <Button
          primary
          disabled={isSubmitting || Boolean(wrong ?? obstacle)}
          onClick={() => model.submit(sweep)}
        >
          {isSubmitting ? trans.__('Starting…') : trans.__('Tune')}
        </Button>
      </div>
      {!wrong && value?.yaml && (
        <Section title={trans.__('YAML')}>
          <Yaml yaml={value.yaml} />
        </Section>
      )}
    </>
  );
}
