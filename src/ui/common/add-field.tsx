import React, { useState } from 'react';
import { Button, TextInput } from './controls';
import { useTrans } from './view';

interface IAddFieldProps {
  label: string;
  placeholder?: string;
  onAdd(text: string): void;
}

/** Takes one more name for the list above it. */
export function AddField({ label, placeholder = label, onAdd }: IAddFieldProps) {
  const trans = useTrans();
  const [typed, setTyped] = useState('');
  return (
    <form
      className="jp-slipway-Row"
      onSubmit={event => {
        event.preventDefault();
        onAdd(typed.trim());
        setTyped('');
      }}
    >
      <TextInput aria-label={label} placeholder={placeholder} value={typed} onChange={setTyped} />
      <Button type="submit" disabled={!typed.trim()}>
        {trans.__('Add')}
      </Button>
    </form>
  );
}
