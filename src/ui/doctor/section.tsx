import React from 'react';
import { CheckList } from '../common/check-list';
import { Button, Notice, Section } from '../common/controls';
import { useModel } from '../common/model';
import { useWorkbench } from '../common/view';

export function DoctorSection() {
  const { doctor, lab } = useWorkbench();
  const { open, busy, checks, problem } = useModel(doctor);
  const { trans } = lab;
  const failures = checks.filter(check => check.status === 'failed').length;
  return (
    <Section
      title={trans.__('Doctor')}
      summary={failures ? trans._n('%1 problem', '%1 problems', failures) : ''}
      open={open}
      onToggle={opened =>
        opened && !open ? void doctor.examine() : doctor.update({ open: opened })
      }
    >
      {problem && <Notice kind="error">{problem}</Notice>}
      <CheckList checks={checks} busy={busy} />
      <Button disabled={busy} onClick={() => doctor.examine()}>
        {busy ? trans.__('Checking…') : trans.__('Check again')}
      </Button>
    </Section>
  );
}
