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
        const { name, type, help } = parameter;
        const initial = typedForm(parameter.default);
        const text = changed.includes(parameter) ? typed[name] : initial;
        const change = (value: string) =>
          onChange(parameter, value === initial ? undefined : value);
        const problem = changed.includes(parameter) ? parameterProblem(parameter, text) : undefined;
        return (
          <Field
            key={name}
            label={name}
            hint={changed.includes(parameter) ? trans.__('%1, changed', type) : type}
            help={help}
            problem={problem}
          >
            {props =>
              type === 'bool' ? (
                <input
                  {...props}
                  type="checkbox"
                  checked={text === 'true'}
                  onChange={({ target }) => change(String(target.checked))}
                />
              ) : initial.includes('\n') ? (
                <textarea
                  {...props}
                  className="jp-slipway-Input"
                  rows={3}
                  value={text}
                  onChange={({ target }) => change(target.value)}
                />
              ) : (
                <TextInput
                  {...props}
                  inputMode={type === 'int' || type === 'float' ? 'decimal' : 'text'}
                  value={text}
                  onChange={change}
                />
              )
            }
          </Field>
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
