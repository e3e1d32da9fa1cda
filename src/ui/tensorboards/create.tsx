import React from 'react';
import { BoardRequest } from '../../contract/tensorboards';
import { freeName } from '../../core/managed/names';
import { boardProblems, LONGEST_NAME } from '../../core/tensorboards/request';
import { TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { SelectField } from '../common/select-field';
import { useTrans } from '../common/view';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { readBoards } from './labels';

type Values = Omit<BoardRequest, 'source'> & {
  source: BoardRequest['source'] | 'local';
  folder: string;
};

interface IOffer {
  /** Why the cluster's kinds are not offered. */
  obstacle: string | null;
  taken: string[];
  claims: string[];
  secrets: string[];
  hasS3Store: boolean;
}

async function findOffer({ client, connection, lab: { trans } }: Workbench): Promise<IOffer> {
  const none = { taken: [], claims: [], secrets: [], hasS3Store: false };
  const { chosen, store } = connection.state.connection ?? (await client.call('connection', {}));
  if (!chosen) {
    return { ...none, obstacle: trans.__('No cluster is connected.') };
  }
  const { items, may, missing } = await readBoards(client);
  if (!may.create) {
    const refusal = trans.__('This account may not create TensorBoards in the namespace.');
    return { ...none, obstacle: missing?.message ?? refusal };
  }
  return {
    obstacle: null,
    taken: items.map(({ name }) => name),
    ...(await client.call('mountables', {})),
    hasS3Store: store?.startsWith('s3://') ?? false
  };
}

export async function createBoard(workbench: Workbench): Promise<boolean> {
  const { client, lab } = workbench;
  const { app, trans, browsers } = lab;
  const offer = await findOffer(workbench);
  const initial: Values = {
    ...BoardRequest.parse({ name: freeName('tensorboard', offer.taken, LONGEST_NAME) }),
    source: offer.obstacle ? 'local' : 'volume',
    claim: offer.claims.length === 1 ? offer.claims[0] : '',
    keys: offer.hasS3Store ? 'store' : 'secret',
    folder: browsers?.tracker.currentWidget?.model.path ?? ''
  };
  return showForm(workbench, {
    title: trans.__('New TensorBoard'),
    accept: trans.__('Create'),
    initial,
    check: ({ source, ...rest }) =>
      source === 'local' ? undefined : Object.values(boardProblems({ ...rest, source })).at(0),
    fields: (values, change) => <Fields {...{ values, change, offer }} />,
    async submit({ source, folder, ...rest }) {
      const starting = trans.__('Starting TensorBoard…');
      if (source === 'local') {
        await withProgress(starting, client.call('startLocalTensorboard', { folder }));
        await app.commands.execute(CommandIDs.localTensorboard, { folder });
      } else {
        await withProgress(starting, client.call('createTensorboard', { ...rest, source }));
        await app.commands.execute(CommandIDs.openTensorboard, { name: rest.name });
      }
    }
  });
}

function Fields(props: { values: Values; change(changes: Partial<Values>): void; offer: IOffer }) {
  const { values, change, offer } = props;
  const trans = useTrans();
  const { source, keys } = values;
  const problems: Record<string, string | undefined> =
    source === 'local' ? {} : boardProblems({ ...values, source });
  const text = (
    name: Exclude<keyof Values, 'source' | 'keys'>,
    label: string,
    placeholder?: string
  ) => (
    <TextField
      {...{ label, placeholder }}
      value={values[name]}
      problem={values[name] ? problems[name] : undefined}
      onChange={typed => change({ [name]: typed.trim() })}
    />
  );
  const oneOf = (name: 'claim' | 'secret', label: string, names: string[]) => (
    <SelectField label={label} value={values[name]} onChange={chosen => change({ [name]: chosen })}>
      <option value="">{trans.__('Choose…')}</option>
      {names.map(one => (
        <option key={one}>{one}</option>
      ))}
    </SelectField>
  );
  return (
    <>
      <SelectField
        label={trans.__('Event files are')}
        help={offer.obstacle ?? undefined}
        value={source}
        onChange={chosen => change({ source: chosen })}
      >
        {!offer.obstacle && <option value="volume">{trans.__('On a volume')}</option>}
        {!offer.obstacle && <option value="s3">{trans.__('On S3')}</option>}
        <option value="local">{trans.__('In a folder of this machine')}</option>
      </SelectField>
      {source === 'local'
        ? text('folder', trans.__('Folder'), trans.__('The root folder'))
        : text('name', trans.__('Name'))}
      {source === 'volume' && (
        <>
          {oneOf('claim', trans.__('Volume'), offer.claims)}
          {text('path', trans.__('Folder'), trans.__('The whole volume'))}
        </>
      )}
      {source === 's3' && (
        <>
          {text('uri', trans.__('Location'), 's3://bucket/runs')}
          <SelectField
            label={trans.__('Keys')}
            value={keys}
            onChange={chosen => change({ keys: chosen })}
          >
            {offer.hasS3Store && (
              <option value="store">{trans.__("Those of Slipway's store, on its server")}</option>
            )}
            <option value="secret">{trans.__('From a Secret')}</option>
            <option value="none">{trans.__('None; the pod has a role')}</option>
          </SelectField>
          {keys === 'secret' && oneOf('secret', trans.__('Secret'), offer.secrets)}
          {keys !== 'store' && (
            <div className="jp-slipway-Pair">
              {text('endpoint', trans.__('S3 endpoint'), 'Amazon S3')}
              {text('region', trans.__('Region'), 'us-east-1')}
            </div>
          )}
        </>
      )}
    </>
  );
}
