import React, { type ReactNode } from 'react';
import { Field } from './controls';

interface ISelectFieldProps<Value> {
  label: string;
  help?: string;
  problem?: string;
  disabled?: boolean;
  value: Value;
  onChange(value: Value): void;
  children: ReactNode;
}

export function SelectField<Value extends string>(props: ISelectFieldProps<Value>) {
  const { value, disabled, onChange, children, ...field } = props;
  return (
    <Field {...field}>
      {named => (
        <select
          {...named}
          className="jp-slipway-Input"
          disabled={disabled}
          value={value}
          onChange={({ target }) => onChange(target.value as Value)}
        >
          {children}
        </select>
      )}
    </Field>
  );
}
