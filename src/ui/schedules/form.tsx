import React, { useCallback, useMemo, useRef } from 'react';
import { messageOf } from '../../contract/errors';
import type { Parameter } from '../../contract/plan';
import type { EngineChoice } from '../../contract/runs';
import { parameterProblem } from '../../core/plan/parameters';
import { forecast } from '../../core/schedules/forecast';
import { Empty, Notice } from '../common/controls';
import { useNow } from '../common/now';
import { usePolled } from '../common/polled';
import { SelectField } from '../common/select-field';
import { useSettled } from '../common/settled';
import { useWorkbench } from '../common/view';
import { ParametersSection } from '../pipeline/parameters';
import { ExperimentField } from '../pipelines/experiment-field';
import { cronOf, type ITimingChoices } from './choices';
import { Inputs } from './inputs';
import { engineLabel } from './labels';
import { Times } from './times';
import { TimingFields } from './timing-fields';

export interface IScheduleChoices extends ITimingChoices {
  engine: EngineChoice;
  experiment: string;
  typed: Record<string, string>;
}

export interface ISubject {
  path: string;
  notebook: unknown;
  parameters: Parameter[];
  /** The one that an empty field stands for. */
  experiment: string;
}

interface IScheduleFormProps {
  subject: ISubject;
  choices: IScheduleChoices;
  onChange(changes: Partial<IScheduleChoices>): void;
}

export function ScheduleForm({ subject, choices, onChange }: IScheduleFormProps) {
  const { lab } = useWorkbench();
  const { trans } = lab;
  const { value: preview, problem } = usePreview(subject, choices);
  const engine = choices.engine === 'auto' ? preview?.engine : choices.engine;
  const refusal = preview?.refusal ?? problem?.message;
  const setParameter = ({ name }: Parameter, text: string | undefined) => {
    const others = Object.entries(choices.typed).filter(([other]) => other !== name);
    onChange({
      typed: Object.fromEntries(text === undefined ? others : [...others, [name, text]])
    });
  };
  return (
    <>
      {refusal && <Notice kind="error">{refusal}</Notice>}
      <div className="jp-slipway-Sheet jp-slipway-ScheduleSheet">
        <div>
          <TimingFields choices={choices} onChange={onChange} />
          {engine && <Outlook choices={choices} engine={engine} />}
        </div>
        <div aria-busy={!preview && !problem}>
          {!preview && !problem && <Empty>{trans.__('Checking…')}</Empty>}
          {preview && engine && (
            <div className="jp-slipway-Pair">
              <SelectField
                label={trans.__('Started by')}
                disabled={preview.engines.length < 2}
                value={engine}
                onChange={chosen => onChange({ engine: chosen })}
              >
                {preview.engines.map(one => (
                  <option key={one} value={one}>
                    {engineLabel(trans, one)}
                  </option>
                ))}
              </SelectField>
              {engine === 'pipelines' && (
                <ExperimentField
                  value={choices.experiment}
                  fallback={subject.experiment}
                  onChange={experiment => onChange({ experiment })}
                />
              )}
            </div>
          )}
          {preview && <Inputs inputs={preview.inputs} />}
          {preview?.notes.map(note => (
            <Notice key={note} kind="warning">
              {note}
            </Notice>
          ))}
          {subject.parameters.length > 0 && (
            <ParametersSection
              parameters={subject.parameters}
              typed={choices.typed}
              onChange={setParameter}
            />
          )}
        </div>
      </div>
    </>
  );
}

/** The last answer stays while the next is on its way. The timing is judged here, as it is typed. */
function usePreview({ path, notebook, parameters }: ISubject, { engine, typed }: IScheduleChoices) {
  const { client } = useWorkbench();
  const valid = parameters.flatMap(parameter => {
    const text = Object.hasOwn(typed, parameter.name) ? typed[parameter.name] : null;
    return text === null || parameterProblem(parameter, text) ? [] : [[parameter.name, text]];
  });
  const values = useSettled(JSON.stringify(Object.fromEntries(valid)));
  const read = useCallback(
    () =>
      client.call('previewSchedule', {
        path,
        notebook,
        parameters: JSON.parse(values),
        engine,
        cron: '@daily',
        zone: 'UTC'
      }),
    [client, path, notebook, values, engine]
  );
  const { value, problem } = usePolled(read, null);
  const last = useRef(value);
  last.current = value ?? last.current;
  return { value: last.current, problem };
}

function Outlook({ choices, engine }: { choices: ITimingChoices; engine: 'pipelines' | 'jobs' }) {
  const { trans } = useWorkbench().lab;
  const minute = Math.floor(useNow(true) / 60_000);
  const zone = choices.zone.trim();
  const outlook = useMemo(() => {
    try {
      return forecast({ cron: cronOf(trans, choices), zone }, engine, minute * 60_000);
    } catch (error) {
      return messageOf(error);
    }
  }, [trans, choices, zone, engine, minute]);
  return typeof outlook === 'string' ? (
    <Notice kind="error">{outlook}</Notice>
  ) : (
    <Times forecast={outlook} engine={engine} zone={zone} />
  );
}
