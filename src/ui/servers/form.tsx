import type { Widget } from '@lumino/widgets';
import React, { useCallback, useMemo, useState } from 'react';
import { messageOf } from '../../contract/errors';
import { type ServerChoices, ServerRequest } from '../../contract/servers';
import { findProfile } from '../../core/profiles/profile';
import { firstProblem, serverProblems } from '../../core/servers/problems';
import { volumesOf } from '../../core/servers/request';
import { Button, Empty, LinkButton, Notice, Section } from '../common/controls';
import { confirm } from '../common/dialogs';
import { FormFault } from '../common/form-fault';
import { Mark } from '../common/mark';
import { startOnce } from '../common/once';
import { keep, recall } from '../common/page-memory';
import { usePolled } from '../common/polled';
import { useSettled } from '../common/settled';
import { Trouble } from '../common/trouble';
import { useWorkbench, View } from '../common/view';
import { Yaml } from '../common/yaml';
import { useProfiles } from '../profiles/model';
import { usePlace } from '../resources/hooks';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { findServer, whoseLabel } from './actions';
import { ServerFields } from './fields';

/** Volumes and names are taken and freed while the form is open. */
const CHOICES_MS = 15_000;

export function createServerForm(workbench: Workbench, host: Widget, cloneOf?: string): Widget {
  return new View(workbench, <FormPage {...{ host, cloneOf }} />);
}

function FormPage({ host, cloneOf }: { host: Widget; cloneOf?: string }) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const place = usePlace();
  // In another namespace it begins afresh.
  const read = useCallback(
    async () => ({ place, ...(await client.call('serverChoices', { cloneOf })) }),
    [client, cloneOf, place]
  );
  const { value: choices, problem } = usePolled(read, CHOICES_MS);
  const original = choices?.draft.cloneOf;
  return (
    <div className="jp-slipway-FormPage jp-slipway-Train jp-slipway-ServerForm">
      <header>
        <h2>{original ? trans.__('Clone %1', original) : trans.__('New notebook server')}</h2>
      </header>
      <Trouble message={problem?.message} stale={choices !== null} />
      {!choices && !problem && <Empty>{trans.__('Loading…')}</Empty>}
      {choices && <Form key={choices.place} {...{ choices, host }} />}
    </div>
  );
}

interface IFormProps {
  choices: ServerChoices & { place: string | null };
  host: Widget;
}

function Form({ choices, host }: IFormProps) {
  const workbench = useWorkbench();
  const { client, lab } = workbench;
  const { app, trans } = lab;
  const keptAs = `request ${choices.place}`;
  const [request, setRequest] = useState(
    () => ServerRequest.safeParse(recall(host.id, keptAs)).data ?? choices.draft
  );
  const [isSending, setSending] = useState(false);
  const [refusal, setRefusal] = useState<string | null>(null);
  const profiles = useProfiles(workbench.profiles, 'cluster');
  const problems = serverProblems(request, choices, {
    profile: findProfile(profiles.list?.profiles ?? [], request.profile),
    clonedImage: request.cloneOf && choices.draft.image
  });
  const isComplete = isSending || !firstProblem(problems);
  const typed = isComplete ? JSON.stringify(request) : '';
  const settled = useSettled(typed);
  const check = useMemo(
    () =>
      settled && !isSending
        ? () => client.call('checkServer', JSON.parse(settled) as ServerRequest)
        : null,
    [client, settled, isSending]
  );
  const { value: verdict, problem, refresh } = usePolled(check, null);
  const isChecking = isComplete && (typed !== settled || !(verdict ?? problem));
  const room = isChecking || !isComplete ? undefined : verdict?.room;
  const moves = volumesOf(request).some(({ source }) => source === 'move');

  const mayStopOriginal = async () => {
    const original = await findServer(workbench, request.cloneOf!);
    const effect = original.isSelf
      ? trans.__(
          "%1 takes over its volumes; connect to it from Kubeflow's Notebooks page.",
          request.name
        )
      : trans.__('It is stopped, and %1 takes over its volumes.', request.name);
    return confirm(
      trans.__('Stop %1?', original.name),
      `${whoseLabel(workbench, original)} ${effect}`,
      trans.__('Stop and create'),
      trans.__('Cancel')
    );
  };
  const create = async (wait: boolean) => {
    setSending(true);
    try {
      if (!moves || (await mayStopOriginal())) {
        await startOnce(`server ${request.name}`, requestId =>
          client.call('createServer', { ...request, requestId, wait })
        );
        await app.commands.execute(CommandIDs.openServer, { name: request.name });
        host.dispose();
        return;
      }
    } catch (error) {
      setRefusal(messageOf(error));
    }
    setSending(false);
  };
  const refused = refusal ?? (isComplete && !isChecking ? problem?.message : null);
  const isBusy = room?.verdict === 'busy';
  return (
    <div className="jp-slipway-Train-columns">
      <fieldset className="jp-slipway-Train-fields" disabled={isSending}>
        <ServerFields
          {...{ request, choices, profiles }}
          problems={isSending ? { fields: {}, volumes: [] } : problems}
          onChange={changes => {
            setRefusal(null);
            const changed = { ...request, ...changes };
            setRequest(changed);
            keep(host.id, { [keptAs]: changed });
          }}
        />
      </fieldset>
      <aside aria-label={trans.__('Check')}>
        <div className="jp-slipway-Verdict" aria-busy={isChecking}>
          {!isComplete && (
            <Empty>
              {request.name ? (
                <FormFault message={firstProblem(problems)!} />
              ) : (
                trans.__('Give the server a name.')
              )}
            </Empty>
          )}
          {refused && <Notice kind="error">{refused}</Notice>}
          {room?.message && room.message !== refused && (
            <Notice kind={isBusy ? 'warning' : 'error'}>
              <strong>{isBusy ? trans.__('Busy now.') : trans.__('It can never fit.')}</strong>{' '}
              {room.message}
            </Notice>
          )}
          <div className="jp-slipway-Verdict-state" role="status">
            {isChecking && (
              <>
                <Mark kind="running" /> {isSending ? trans.__('Creating…') : trans.__('Checking…')}
              </>
            )}
            {room?.verdict === 'fits' && !refused && (
              <>
                <Mark kind="succeeded" /> {trans.__('It fits now.')}
              </>
            )}
            {room?.message && <LinkButton onClick={refresh}>{trans.__('Check again')}</LinkButton>}
          </div>
          {room && room.unchecked.length > 0 && (
            <div className="jp-slipway-Muted">
              {trans.__('Not checked: %1.', room.unchecked.join('; '))}
            </div>
          )}
        </div>
        <div className="jp-slipway-RunButtons">
          <Button
            primary
            disabled={!isComplete || isSending || room?.verdict === 'never'}
            onClick={() => create(isBusy)}
          >
            {isBusy && !moves ? trans.__('Create, and wait for room') : trans.__('Create')}
          </Button>
        </div>
        {room && verdict && (
          <Section title={trans.__('YAML')}>
            <Yaml yaml={verdict.yaml} />
          </Section>
        )}
      </aside>
    </div>
  );
}
