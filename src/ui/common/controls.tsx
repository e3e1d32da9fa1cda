import { caretRightIcon, type LabIcon } from '@jupyterlab/ui-components';
import React, { type ReactNode, useId, useState } from 'react';
import { rememberUnfolded } from './folds';
import { Mark } from './mark';

type ButtonProps = React.ButtonHTMLAttributes<HTMLButtonElement>;

export function Button({ primary, ...props }: ButtonProps & { primary?: boolean }) {
  return (
    <button
      type="button"
      className={`jp-slipway-Button${primary ? ' jp-mod-primary' : ''}`}
      {...props}
    />
  );
}

export function LinkButton(props: ButtonProps) {
  return <button type="button" className="jp-slipway-Link" {...props} />;
}

export function IconButton({
  icon,
  label,
  ...props
}: ButtonProps & { icon: LabIcon; label: string }) {
  return (
    <button
      type="button"
      className="jp-slipway-IconButton"
      title={label}
      aria-label={label}
      {...props}
    >
      <icon.react tag="span" />
    </button>
  );
}

export function Notice({
  kind,
  children
}: {
  kind: 'error' | 'warning' | 'info';
  children: ReactNode;
}) {
  return (
    <div
      className="jp-slipway-Notice"
      data-kind={kind}
      role={kind === 'error' ? 'alert' : 'status'}
    >
      {kind !== 'info' && <Mark kind={kind} />}
      {children}
    </div>
  );
}

export function Empty({ children }: { children: ReactNode }) {
  return <p className="jp-slipway-Empty">{children}</p>;
}

interface ISectionProps {
  /** The name under which the browser remembers whether it is unfolded. */
  id?: string;
  title: string;
  /** Shown beside the title, so that a folded section still says what it holds. */
  summary?: string;
  open?: boolean;
  onToggle?(open: boolean): void;
  children: ReactNode;
}

export function Section({ id, title, summary, open, onToggle, children }: ISectionProps) {
  return (
    <details
      className="jp-slipway-Section"
      open={open}
      onToggle={({ target, currentTarget }) => {
        if (target === currentTarget) {
          if (id) {
            rememberUnfolded(id, currentTarget.open);
          }
          onToggle?.(currentTarget.open);
        }
      }}
    >
      <summary>
        <caretRightIcon.react tag="span" className="jp-slipway-Section-caret" />
        <h3>{title}</h3>
        <span className="jp-slipway-Section-summary">{summary}</span>
      </summary>
      <div className="jp-slipway-Section-body">{children}</div>
    </details>
  );
}

interface ITextInputProps extends Omit<React.InputHTMLAttributes<HTMLInputElement>, 'onChange'> {
  value: string;
  onChange(value: string): void;
  suggestions?: string[];
}

/** Reports each keystroke, and keeps the text as typed even if its owner tidies the value. */
export function TextInput({ value, onChange, suggestions, ...props }: ITextInputProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const list = useId();
  return (
    <>
      <input
        className="jp-slipway-Input"
        spellCheck={false}
        autoComplete="off"
        list={suggestions && list}
        value={typed?.trim() === value.trim() ? typed : value}
        onChange={({ target }) => {
          setTyped(target.value);
          onChange(target.value);
        }}
        onBlur={() => setTyped(null)}
        {...props}
      />
      {suggestions && (
        <datalist id={list}>
          {suggestions.map(suggestion => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
    </>
  );
}

interface IFieldProps {
  label: string;
  hint?: string;
  help?: string;
  problem?: string;
  children(props: { id: string; 'aria-invalid': boolean; 'aria-describedby': string }): ReactNode;
}

export function Field({ label, hint, help, problem, children }: IFieldProps) {
  const id = useId();
  return (
    <div className="jp-slipway-Field">
      <div className="jp-slipway-Field-label">
        <label htmlFor={id}>{label}</label>
        {hint && <span>{hint}</span>}
      </div>
      {children({ id, 'aria-invalid': Boolean(problem), 'aria-describedby': `${id}-note` })}
      <div id={`${id}-note`} className={problem ? 'jp-slipway-Problem' : 'jp-slipway-Muted'}>
        {problem ?? help}
      </div>
    </div>
  );
}

export function TextField({
  label,
  hint,
  help,
  problem,
  ...input
}: Omit<IFieldProps, 'children'> & ITextInputProps) {
  return (
    <Field {...{ label, hint, help, problem }}>
      {props => <TextInput {...props} {...input} />}
    </Field>
  );
}

interface ICheckboxProps {
  label: ReactNode;
  title?: string;
  checked: boolean;
  disabled?: boolean;
  onChange(isOn: boolean): void;
}

export function Checkbox({ label, title, checked, disabled, onChange }: ICheckboxProps) {
  return (
    <label className="jp-slipway-Check" title={title}>
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={({ target }) => onChange(target.checked)}
      />
      {label}
    </label>
  );
}
