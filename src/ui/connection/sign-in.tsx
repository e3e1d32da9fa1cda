import React from 'react';
import type { SignIn } from '../../contract/connection';
import { Button, Notice } from '../common/controls';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';

const LINK = /(https?:\/\/[^\s"'<>]*[^\s"'<>.,;:)\]])/;

/** A credential plugin's prompt while it waits, or the offer to run it again. */
export function SignInNotice({ signIn: { context, state, text } }: { signIn: SignIn }) {
  const { trans, app } = useWorkbench().lab;
  const button = (command: string, label: string) => (
    <div className="jp-slipway-Actions">
      <Button onClick={() => app.commands.execute(command, { context })}>{label}</Button>
    </div>
  );
  return state === 'needed' ? (
    <Notice kind="warning">
      {text}
      {button(CommandIDs.signIn, trans.__('Sign in again'))}
    </Notice>
  ) : (
    <Notice kind="info">
      <strong>{trans.__('Signing in to %1…', context)}</strong>
      <p className="jp-slipway-SignInPrompt">
        {text
          ? withLinks(text)
          : trans.__('Its credential plugin is running, and may have opened a browser window.')}
      </p>
      {button(CommandIDs.cancelSignIn, trans.__('Cancel'))}
    </Notice>
  );
}

function withLinks(text: string): React.ReactNode[] {
  return text.split(LINK).map((part, index) =>
    index % 2 ? (
      <a key={index} href={part} target="_blank" rel="noopener noreferrer">
        {part}
      </a>
    ) : (
      part
    )
  );
}
