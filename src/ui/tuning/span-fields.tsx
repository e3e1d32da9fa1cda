import React, { useId } from 'react';
import type { Parameter } from '../../contract/plan';
import type { Span } from '../../contract/tuning';
import { typedForm } from '../../core/plan/parameters';
import { takesRange } from '../../core/tuning/search';
import { TextInput } from '../common/controls';
import { useTrans } from '../common/view';
import type { TuneModel } from './model';

interface ISpanProps {
  model: TuneModel;
  parameter: Parameter;
  /** Null where it is not searched. */
  span: Span | null;
  problem?: string;
}

export function SpanFields({ model, parameter, span, problem }: ISpanProps) {
  const trans = useTrans();
  const id = useId();
  const { name, help } = parameter;
  const fixed = model.fixedValues();
  const input = (key: Exclude<keyof Span, 'kind'>, label: string, placeholder = label) => (
    <TextInput
      aria-label={label}
      title={label}
      aria-invalid={Boolean(problem)}
      aria-describedby={`${id}-note`}
      placeholder={placeholder}
      value={span![key]}
      onChange={text => model.changeSpan(parameter, { [key]: text })}
    />
  );
  return (
    <div className="jp-slipway-Span" role="group" aria-label={name}>
      <label htmlFor={id} title={help}>
        {name}
      </label>
      <select
        id={id}
        className="jp-slipway-Input"
        value={span?.kind ?? ''}
        onChange={({ target: { value } }) =>
          model.changeSpan(parameter, value ? { kind: value as Span['kind'] } : null)
        }
      >
        <option value="">{trans.__('Fixed')}</option>
        {takesRange(parameter) && (
          <>
            <option value="range">{trans.__('Range')}</option>
            <option value="log">{trans.__('Log range')}</option>
          </>
        )}
        <option value="list">{trans.__('List')}</option>
      </select>
      <div className="jp-slipway-Span-values">
        {!span ? (
          <code>{Object.hasOwn(fixed, name) ? fixed[name] : typedForm(parameter.default)}</code>
        ) : span.kind === 'list' ? (
          input('values', trans.__('Values'), trans.__('Values, with commas between them'))
        ) : (
          <>
            {input('min', trans.__('From'))}
            {input('max', trans.__('To'))}
            {span.kind === 'range' && input('step', trans.__('Step'))}
          </>
        )}
      </div>
      <div id={`${id}-note`} className="jp-slipway-Problem">
        {problem}
      </div>
    </div>
  );
}
