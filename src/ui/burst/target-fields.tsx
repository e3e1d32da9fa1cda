import type { TranslationBundle } from '@jupyterlab/translation';
import React, { useEffect, useState } from 'react';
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
  /** What the last test asked to be mended. */
  advice: string;
  onChange(changes: Partial<ITargetDraft>): void;
}

export function otherContexts({ contexts }: Connection): Connection['contexts'] {
  return contexts.filter(({ context }) => context !== IN_CLUSTER);
}

export function hasS3Store({ store }: Connection): boolean {
  return store?.startsWith('s3://') ?? false;
}

function labelsOf(trans: TranslationBundle): Record<TargetKey, string> {
  return {
    'remote-host': trans.__('API server'),
    'remote-token': trans.__('Token'),
    'remote-namespace': trans.__('Namespace'),
    'default-image': trans.__('Default image'),
    'minio-url': trans.__('Address'),
    'minio-bucket': trans.__('Bucket'),
    'minio-accesskey': trans.__('Access key'),
    'minio-secretkey': trans.__('Secret key'),
    'minio-remote-url': trans.__('Address from that cluster'),
    'storage-class': trans.__('Storage class'),
    'access-mode': trans.__('Access mode'),
    'remote-user': trans.__('User id of the pods'),
    'minio-job-folder': trans.__('Folder'),
    'minio-region': trans.__('Region'),
    'keep-inputs-days': trans.__('Days to keep unused inputs'),
    'remote-ca': trans.__("The cluster's CA (PEM)"),
    'remote-insecure': trans.__("The cluster's certificate"),
    'minio-ca': trans.__("The store's CA (PEM)"),
    'minio-insecure': trans.__("The store's certificate")
  };
}

/** A check names the keys of the target's Secret, and this says which fields set them. */
export function FieldsMeant({ advice }: { advice: string }) {
  const trans = useTrans();
  const meant = Object.entries(labelsOf(trans))
    .filter(([key]) => advice.includes(`"${key}"`))
    .map(([key, label]) => trans.__('%1 is the field "%2"', key, label));
  return meant.length ? (
    <div className="jp-slipway-Muted">{trans.__('In this form, %1.', meant.join('; '))}</div>
  ) : null;
}

/** The props of the field for one key of the Secret. */
function useKeys({ draft, edited, onChange }: ITargetFieldsProps) {
  const trans = useTrans();
  const unchanged = edited && trans.__('Unchanged');
  const labels = labelsOf(trans);
  const key = (name: TargetKey) => ({
    label: labels[name],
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
  const [isOpen, setOpen] = useState(false);
  const isAboutCertificates = /"(remote|minio)-ca"/.test(props.advice);
  useEffect(() => void (isAboutCertificates && setOpen(true)), [isAboutCertificates]);
  return (
    <>
      <div className="jp-slipway-Sheet jp-slipway-TargetSheet">
        <Cluster {...props} />
        <Store {...props} />
      </div>
      <Section title={trans.__('Advanced')} open={isOpen} onToggle={setOpen}>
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
          <TextField {...text('remote-host', 'https://api.example.com:6443', edited?.server)} />
          <TextField {...secret('remote-token')} />
        </>
      )}
      <TextField
        {...text(
          'remote-namespace',
          connection.chosen?.namespace,
          chosen?.namespace ?? edited?.namespace
        )}
      />
      <TextField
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
            <TextField {...text('minio-url', 'https://s3.example.com')} />
            <TextField {...text('minio-bucket', 'mlpipeline')} />
          </div>
          <div className="jp-slipway-Pair">
            <TextField {...secret('minio-accesskey')} />
            <TextField {...secret('minio-secretkey')} />
          </div>
        </>
      )}
      <TextField
        help={trans.__('Only if its pods know the store by another.')}
        {...text('minio-remote-url')}
      />
    </div>
  );
}

function Advanced(props: ITargetFieldsProps) {
  const trans = useTrans();
  const { key, text, unchanged } = useKeys(props);
  const tls = (side: 'remote' | 'minio') => {
    const { label, ...ca } = text(`${side}-ca`, '-----BEGIN CERTIFICATE-----');
    const insecure = key(`${side}-insecure`);
    return (
      <>
        <Field label={label}>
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
        {tls('remote')}
        <div className="jp-slipway-Pair">
          <TextField {...text('storage-class', trans.__("The cluster's default"))} />
          <TextField
            suggestions={['ReadWriteMany', 'ReadWriteOnce']}
            {...text('access-mode', 'ReadWriteMany')}
          />
        </div>
        <TextField inputMode="numeric" {...text('remote-user', trans.__('Automatic'))} />
      </div>
      <div>
        {tls('minio')}
        <div className="jp-slipway-Pair">
          <TextField {...text('minio-job-folder', 'jobs')} />
          <TextField {...text('minio-region', 'us-east-1')} />
        </div>
        <TextField inputMode="numeric" {...text('keep-inputs-days')} />
      </div>
    </div>
  );
}
