import React from 'react';
import { Empty, LinkButton, Notice } from './controls';
import { useWorkbench } from './view';

/** Until there is an answer. */
export function Waiting({ message, retry }: { message?: string; retry(): void }) {
  const { trans } = useWorkbench().lab;
  return message ? (
    <Notice kind="error">
      {message} <LinkButton onClick={retry}>{trans.__('Try again')}</LinkButton>
    </Notice>
  ) : (
    <Empty>{trans.__('Loading…')}</Empty>
  );
}
