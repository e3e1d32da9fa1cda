import React from 'react';
import type { Parameter } from '../../contract/plan';
import { parameterProblem, typedForm } from '../../core/plan/parameters';
import { Empty, Field, LinkButton, Section, TextInput } from '../common/controls';
import { useTrans } from '../common/view';

interface IParametersProps {
  parameters: Parameter[];
  typed: Record<string, string>;
  /** Undefined goes back to the default. */
  onChange(parameter: Parameter, text: string | undefined): void;
}

export function ParametersSection({ parameters, typed, onChange }: IParametersProps) {
  const trans = useTrans();
  const changed = parameters.filter(({ name }) => Object.hasOwn(typed, name));
  const summary = changed.length
    ? trans.__('%1 changed', changed.length)
    : parameters.length
      ? ''
      : trans.__('None');
  return (
    <Section title={trans.__('Parameters')} summary={summary} open={parameters.length > 0}>
      {parameters.length === 0 && (
        <Empty>
          {trans.__(
            'Mark a cell as parameters from its context menu, and its assignments become a form here.'
          )}
        </Empty>
      )}
      {parameters.map(parameter => {
        const initial = typedForm(parameter.default);
        return (
          <ParameterField
            key={parameter.name}
            parameter={parameter}
            initial={initial}
            text={changed.includes(parameter) ? typed[parameter.name] : initial}
            onChange={text => onChange(parameter, text === initial ? undefined : text)}
          />
        );
      })}
      {changed.length > 0 && (
        <LinkButton onClick={() => changed.forEach(parameter => onChange(parameter, undefined))}>
          {trans.__('Use the defaults')}
        </LinkButton>
      )}
    </Section>
  );
}

interface IParameterFieldProps {
  parameter: Parameter;
  /** The text that counts as unchanged. */
  initial: string;
  text: string;
  onChange(text: string): void;
}

export function ParameterField({ parameter, initial, text, onChange }: IParameterFieldProps) {
  const trans = useTrans();
  const { name, type, help } = parameter;
  const isChanged = text !== initial;
  return (
    <Field
      label={name}
      hint={isChanged ? trans.__('%1, changed', type) : type}
      help={help}
      problem={isChanged ? parameterProblem(parameter, text) : undefined}
    >
      {props =>
        type === 'bool' ? (
          <input
            {...props}
            type="checkbox"
            checked={text === 'true'}
            onChange={({ target }) => onChange(String(target.checked))}
          />
        ) : initial.includes('\n') ? (
          <textarea
            {...props}
            className="jp-slipway-Input"
            rows={3}
            value={text}
            onChange={({ target }) => onChange(target.value)}
          />
        ) : (
          <TextInput
            {...props}
            inputMode={type === 'int' || type === 'float' ? 'decimal' : 'text'}
            value={text}
            onChange={onChange}
          />
        )
      }
    </Field>
  );
}
