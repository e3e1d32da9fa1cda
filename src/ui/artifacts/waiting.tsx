import React from 'react';
import { Empty, LinkButton, Notice } from '../common/controls';
import { useWorkbench } from '../common/view';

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
