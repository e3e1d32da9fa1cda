import React, { useState } from 'react';
import { messageOf } from '../../contract/errors';
import type { ModelAnswer, ServedModel } from '../../contract/serving';
import { Button, Field, Notice } from '../common/controls';
import { Mark } from '../common/mark';
import { useWorkbench } from '../common/view';

/** By model, so that a look at another tab loses nothing. */
const typed = new Map<string, string>();

export function TestRequest({ model }: { model: ServedModel }) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const { name, path, sample, readyReplicas } = model;
  const [own, setOwn] = useState(typed.get(name));
  const [outcome, setOutcome] = useState<ModelAnswer | string | null>(null);
  const [isSending, setSending] = useState(false);
  const body = own ?? sample;
  const maySend = readyReplicas > 0 && !isSending;
  const send = async () => {
    setSending(true);
    setOutcome(await client.call('predict', { name, body }).catch(messageOf));
    setSending(false);
  };
  return (
    <>
      <Field
        label={trans.__('Test request')}
        hint={`POST ${path}`}
        help={
          readyReplicas
            ? trans.__(
                'It goes straight to a replica. Other callers may need an admin to let them through Istio.'
              )
            : trans.__('It can be sent once a replica is ready.')
        }
      >
        {props => (
          <textarea
            {...props}
            className="jp-slipway-Input"
            rows={5}
            spellCheck={false}
            value={body}
            onChange={({ target: { value } }) => {
              typed.set(name, value);
              setOwn(value);
            }}
          />
        )}
      </Field>
      <div className="jp-slipway-Actions">
        <Button primary disabled={!maySend} onClick={send}>
          {isSending ? trans.__('Sending…') : trans.__('Send')}
        </Button>
      </div>
      {typeof outcome === 'string' ? (
        <Notice kind="error">{outcome}</Notice>
      ) : (
        outcome && (
          <div role="status" aria-label={trans.__('Answer')}>
            <div className="jp-slipway-Verdict-state">
              <Mark kind={outcome.status < 400 ? 'succeeded' : 'failed'} />
              {trans.__('HTTP %1 in %2 ms', outcome.status, outcome.milliseconds)}
              {outcome.isCut && ` · ${trans.__('Only its start is shown.')}`}
            </div>
            <pre tabIndex={0}>{outcome.body}</pre>
          </div>
        )
      )}
    </>
  );
}
