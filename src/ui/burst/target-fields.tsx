import React from 'react';
import type { BurstTarget, TargetKey } from '../../contract/burst';
import { type Connection, IN_CLUSTER } from '../../contract/connection';
import { Field, Section, TextField } from '../common/controls';
import { SelectField } from '../common/select-field';
import { useTrans } from '../common/view';
import type { ITargetDraft } from './draft';

interface ITargetFieldsProps {
  draft: ITargetDraft;
  connection: Connection;
  /** The target that is being changed. An empty field then leaves its key as it is. */
  edited?: BurstTarget;
  onChange(changes: Partial<ITargetDraft>): void;
}

export function otherContexts({ contexts }: Connection): Connection['contexts'] {
  return contexts.filter(({ context }) => context !== IN_CLUSTER);
}

export function hasS3Store({ store }: Connection): boolean {
  return store?.startsWith('s3://') ?? false;
}

/** The props of the field for one key of the Secret. */
function useKeys({ draft, edited, onChange }: ITargetFieldsProps) {
  const trans = useTrans();
  const unchanged = edited && trans.__('Unchanged');
  const key = (name: TargetKey) => ({
    value: draft.values[name] ?? '',
    onChange: (value: string) => onChange({ values: { ...draft.values, [name]: value } })
  });
  const text = (name: TargetKey, example = '', known?: string | null) => ({
    ...key(name),
    placeholder: known ?? unchanged ?? example
  });
  // "new-password" keeps the browser from filling in the Jupyter login.
  const secret = (name: TargetKey) => ({
    ...text(name),
    type: 'password',
    autoComplete: 'new-password'
  });
  return { key, text, secret, unchanged };
}

export function TargetFields(props: ITargetFieldsProps) {
  const trans = useTrans();
  return (
    <>
      <div className="jp-slipway-Sheet jp-slipway-TargetSheet">
        <Cluster {...props} />
        <Store {...props} />
      </div>
      <Section title={trans.__('Advanced')}>
        <Advanced {...props} />
      </Section>
    </>
  );
}

function Cluster(props: ITargetFieldsProps) {
  const { draft, connection, edited, onChange } = props;
  const trans = useTrans();
  const { text, secret } = useKeys(props);
  const contexts = otherContexts(connection);
  const chosen = contexts.find(({ context }) => context === draft.context);
  return (
    <div>
      <SelectField
        label={trans.__('Cluster')}
        help={
          chosen
            ? trans.__(
                '%1. Its token goes into the Secret without passing this page.',
                chosen.server
              )
            : contexts.length
              ? undefined
              : trans.__('With a kubeconfig on this server, no token needs pasting.')
        }
        value={draft.context}
        onChange={context => onChange({ context })}
      >
        {contexts.map(({ context }) => (
          <option key={context} value={context}>
            {trans.__('From the context %1', context)}
          </option>
        ))}
        <option value="">{trans.__('By address and token')}</option>
      </SelectField>
      {!chosen && (
        <>
          <TextField
            label={trans.__('API server')}
            {...text('remote-host', 'https://api.example.com:6443', edited?.server)}
          />
          <TextField label={trans.__('Token')} {...secret('remote-token')} />
        </>
      )}
      <TextField
        label={trans.__('Namespace')}
        {...text(
          'remote-namespace',
          connection.chosen?.namespace,
          chosen?.namespace ?? edited?.namespace
        )}
      />
      <TextField
        label={trans.__('Default image')}
        help={trans.__("For steps that name none. This server's own may not run there.")}
        {...text('default-image', '', edited?.defaultImage)}
      />
    </div>
  );
}

function Store(props: ITargetFieldsProps) {
  const { draft, connection, onChange } = props;
  const trans = useTrans();
  const { text, secret } = useKeys(props);
  return (
    <div>
      <SelectField
        label={trans.__('S3 store')}
        help={trans.__('Inputs and results travel through it, so both clusters must reach it.')}
        value={draft.usesHomeStore ? 'home' : 'typed'}
        onChange={choice => onChange({ usesHomeStore: choice === 'home' })}
      >
        {hasS3Store(connection) && (
          <option value="home">{trans.__("Home's own (%1)", connection.store)}</option>
        )}
        <option value="typed">{trans.__('By address and keys')}</option>
      </SelectField>
      {!draft.usesHomeStore && (
        <>
          <div className="jp-slipway-Pair">
            <TextField
              label={trans.__('Address')}
              {...text('minio-url', 'https://s3.example.com')}
            />
            <TextField label={trans.__('Bucket')} {...text('minio-bucket', 'mlpipeline')} />
          </div>
          <div className="jp-slipway-Pair">
            <TextField label={trans.__('Access key')} {...secret('minio-accesskey')} />
            <TextField label={trans.__('Secret key')} {...secret('minio-secretkey')} />
          </div>
        </>
      )}
      <TextField
        label={trans.__('Address from that cluster')}
        help={trans.__('Only if its pods know the store by another.')}
        {...text('minio-remote-url')}
      />
    </div>
  );
}

function Advanced(props: ITargetFieldsProps) {
  const trans = useTrans();
  const { key, text, unchanged } = useKeys(props);
  const tls = (side: 'remote' | 'minio', caLabel: string, label: string) => {
    const ca = text(`${side}-ca`, '-----BEGIN CERTIFICATE-----');
    const insecure = key(`${side}-insecure`);
    return (
      <>
        <Field label={caLabel}>
          {named => (
            <textarea
              {...named}
              {...ca}
              className="jp-slipway-Input"
              rows={2}
              spellCheck={false}
              onChange={({ target }) => ca.onChange(target.value)}
            />
          )}
        </Field>
        <SelectField
          label={label}
          help={
            insecure.value === 'true'
              ? trans.__('Anyone on the way could then read the credentials.')
              : undefined
          }
          {...insecure}
        >
          <option value="">{unchanged ?? trans.__('Verify')}</option>
          {unchanged && <option value="false">{trans.__('Verify')}</option>}
          <option value="true">{trans.__('Do not verify')}</option>
        </SelectField>
      </>
    );
  };
  return (
    <div className="jp-slipway-Sheet jp-slipway-TargetSheet">
      <div>
        {tls('remote', trans.__("The cluster's CA (PEM)"), trans.__("The cluster's certificate"))}
        <div className="jp-slipway-Pair">
          <TextField
            label={trans.__('Storage class')}
            {...text('storage-class', trans.__("The cluster's default"))}
          />
          <TextField
            label={trans.__('Access mode')}
            suggestions={['ReadWriteMany', 'ReadWriteOnce']}
            {...text('access-mode', 'ReadWriteMany')}
          />
        </div>
        <TextField
          label={trans.__('User id of the pods')}
          inputMode="numeric"
          {...text('remote-user', trans.__('Automatic'))}
        />
      </div>
      <div>
        {tls('minio', trans.__("The store's CA (PEM)"), trans.__("The store's certificate"))}
        <div className="jp-slipway-Pair">
          <TextField label={trans.__('Folder')} {...text('minio-job-folder', 'jobs')} />
          <TextField label={trans.__('Region')} {...text('minio-region', 'us-east-1')} />
        </div>
        <TextField
          label={trans.__('Days to keep unused inputs')}
          inputMode="numeric"
          {...text('keep-inputs-days')}
        />
      </div>
    </div>
  );
}
