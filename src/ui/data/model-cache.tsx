import React, { useState } from 'react';
import { Compute } from '../../contract/notebook';
import { computeProblems } from '../../core/plan/compute';
import { Section, TextField } from '../common/controls';
import { usePart } from '../common/model';
import { useTrans, useWorkbench } from '../common/view';
import { useMountables } from '../pipeline/mountables';

interface IModelCacheProps {
  claim: string;
  /** An imported library that downloads models. */
  downloader: string | null;
  onChange(claim: string): void;
}

export function ModelCache({ claim, downloader, onChange }: IModelCacheProps) {
  const { connection } = useWorkbench();
  const trans = useTrans();
  const isOnCluster = usePart(connection, () => connection.target === 'cluster');
  const [isOpen, setOpen] = useState(false);
  const { claims } = useMountables('cluster', isOpen);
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
