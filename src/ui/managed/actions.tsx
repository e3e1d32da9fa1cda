import React from 'react';
import { Button, LinkButton } from '../common/controls';
import { useWorkbench } from '../common/view';

/** A command on an object. Where it is false, it is not offered. */
export type Action = { label: string; command: string; isPrimary?: boolean } | false;

/** As links below a row, or as the buttons of a page. */
export function Actions(props: { name: string; actions: Action[]; asLinks?: boolean }) {
  const { name, actions, asLinks } = props;
  const { app, trans } = useWorkbench().lab;
  return actions
    .flatMap(action => action || [])
    .map(({ label, command, isPrimary }) => {
      const onClick = () => app.commands.execute(command, { name });
      return asLinks ? (
        <LinkButton key={command} aria-label={trans.__('%1 %2', label, name)} onClick={onClick}>
          {label}
        </LinkButton>
      ) : (
        <Button key={command} primary={isPrimary} onClick={onClick}>
          {label}
        </Button>
      );
    });
}
