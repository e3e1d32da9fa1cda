import React, { useEffect, useState } from 'react';
import { Compute } from '../../contract/notebook';
import { computeProblems } from '../../core/plan/compute';
import { useTargetRevision } from '../burst/hooks';
import { Section, TextField } from '../common/controls';
import { usePart } from '../common/model';
import { useTrans, useWorkbench } from '../common/view';

interface IModelCacheProps {
  claim: string;
  /** An imported library that downloads models. */
  downloader: string | null;
  onChange(claim: string): void;
}

export function ModelCache({ claim, downloader, onChange }: IModelCacheProps) {
  const { client, connection } = useWorkbench();
  const trans = useTrans();
  const isOnCluster = usePart(connection, () => connection.target === 'cluster');
  const revision = useTargetRevision('cluster');
  const [isOpen, setOpen] = useState(false);
  const [claims, setClaims] = useState<string[]>([]);
  useEffect(() => {
    let isCurrent = true;
    if (isOpen && revision) {
      client.call('mountables', {}).then(
        found => isCurrent && setClaims(found.claims),
        () => undefined
      );
    }
    return () => void (isCurrent = false);
  }, [client, isOpen, revision]);
  if (!isOnCluster) {
    return null;
  }
  return (
    <Section
      title={trans.__('Model cache')}
      summary={claim || trans.__('None')}
      open={downloader ? true : undefined}
      onToggle={setOpen}
    >
      <TextField
        label={trans.__('Keep downloads on')}
        help={
          downloader && !claim
            ? trans.__('Without a claim, %1 downloads its models again in every run.', downloader)
            : trans.__('HF_HOME and TORCH_HOME point there.')
        }
        problem={computeProblems(Compute.parse({ modelCache: claim })).modelCache}
        placeholder={trans.__('A volume claim')}
        value={claim}
        suggestions={claims}
        onChange={onChange}
      />
    </Section>
  );
}
