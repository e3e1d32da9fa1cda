import React, { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../contract/errors';
import type { ListedProfile, ReadProfiles } from '../../contract/profiles';
import { Button, Field, Notice } from '../common/controls';
import { useWorkbench } from '../common/view';
import { saveProfiles } from './actions';
import { ProfileTable } from './table';

const PAUSE_MS = 300;
/** A ConfigMap holds no more. */
const LARGEST_BYTES = 2 ** 20;

interface IImportProps {
  known: ListedProfile[];
  /** Null without a cluster. */
  namespace: string | null;
}

export function Import({ known, namespace }: IImportProps) {
  const workbench = useWorkbench();
  const { client, lab } = workbench;
  const { trans } = lab;
  const picker = useRef<HTMLInputElement>(null);
  const [text, setText] = useState('');
  const [preview, setPreview] = useState<ReadProfiles | null>(null);
  const [problem, setProblem] = useState<string | null>(null);
  const [isSaving, setSaving] = useState(false);
  const fail = (error: unknown) => setProblem(messageOf(error));

  useEffect(() => {
    let isCurrent = true;
    setPreview(null);
    setProblem(null);
    const ask = () =>
      client.call('previewProfiles', { text }).then(
        found => isCurrent && setPreview(found),
        (error: unknown) => isCurrent && setProblem(messageOf(error))
      );
    const timer = text.trim() ? setTimeout(ask, PAUSE_MS) : undefined;
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [client, text]);

  const pick = ({ target }: React.ChangeEvent<HTMLInputElement>) => {
    const file = target.files?.[0];
    if (file && file.size > LARGEST_BYTES) {
      setProblem(trans.__('%1 is over 1 MB; choose a file that holds only profiles.', file.name));
    } else if (file) {
      // Unlike `file.text()`, this heeds the byte order mark of a UTF-16 file.
      const reader = new FileReader();
      reader.onload = () => setText(String(reader.result));
      reader.onerror = () => fail(reader.error);
      reader.readAsText(file);
    }
    target.value = '';
  };
  const found = preview?.profiles ?? [];
  const save = (share: boolean) => {
    setSaving(true);
    setProblem(null);
    saveProfiles(workbench, { text, found, share })
      .then(saved => saved && setText(''), fail)
      .finally(() => setSaving(false));
  };
  const cannotSave = isSaving || found.length === 0;
  return (
    <section aria-label={trans.__('Import')}>
      <h3>{trans.__('Import')}</h3>
      <Field
        label={trans.__('Profiles as JSON or YAML')}
        help={trans.__(
          "KubeSpawner's profile_list, a JupyterHub chart's values, Kubeflow's spawner_ui_config.yaml, or Slipway's own form."
        )}
      >
        {props => (
          <textarea
            {...props}
            className="jp-slipway-Input"
            rows={6}
            spellCheck={false}
            placeholder={JSON.stringify([
              { name: 'a100', cpu: 8, memory: '64Gi', gpus: 1, price: 3.2 }
            ])}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        )}
      </Field>
      <div className="jp-slipway-Actions">
        <input ref={picker} type="file" hidden onChange={pick} />
        <Button onClick={() => picker.current?.click()}>{trans.__('Choose a file…')}</Button>
        <Button primary disabled={cannotSave} onClick={() => save(false)}>
          {trans.__('Save in my settings')}
        </Button>
        <Button
          disabled={cannotSave || !namespace}
          title={namespace ? undefined : trans.__('Connect a cluster to share profiles.')}
          onClick={() => save(true)}
        >
          {namespace ? trans.__('Share with %1', namespace) : trans.__('Share with the team')}
        </Button>
      </div>
      {problem && <Notice kind="error">{problem}</Notice>}
      {text.trim() && !preview && !problem && (
        <div className="jp-slipway-Muted">{trans.__('Reading…')}</div>
      )}
      {preview?.problems.map(message => (
        <Notice key={message} kind={found.length ? 'warning' : 'error'}>
          {message}
        </Notice>
      ))}
      {preview && !found.length && !preview.problems.length && (
        <Notice kind="info">{trans.__('Its list of profiles is empty.')}</Notice>
      )}
      {found.length > 0 && (
        <ProfileTable
          label={trans.__('Preview')}
          profiles={found}
          lastHeading={trans.__('Name')}
          last={({ name }) =>
            known.some(other => other.name === name) ? trans.__('In use') : trans.__('New')
          }
        />
      )}
    </section>
  );
}
