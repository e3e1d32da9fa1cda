import React from 'react';
import type { Check } from '../../contract/connection';
import { Button, Notice, Section } from '../common/controls';
import { Mark, type MarkKind } from '../common/mark';
import { useModel } from '../common/model';
import { useWorkbench } from '../common/view';

export function DoctorSection() {
  const { doctor, lab } = useWorkbench();
  const { open, busy, checks, problem } = useModel(doctor);
  const { trans } = lab;
  const marks: Record<Check['status'], [MarkKind, string]> = {
    ok: ['succeeded', trans.__('Fine')],
    warning: ['warning', trans.__('Warning')],
    failed: ['failed', trans.__('Failed')],
    skipped: ['cancelled', trans.__('Not checked')]
  };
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
      <ul className="jp-slipway-Checks" aria-busy={busy}>
        {checks.map(({ name, status, detail, fix }) => (
          <li key={name} data-status={status}>
            <Mark kind={marks[status][0]} label={marks[status][1]} />
            <div>
              <strong>{name}</strong>
              <div className="jp-slipway-Muted">{detail}</div>
              {fix && <div>{fix}</div>}
            </div>
          </li>
        ))}
      </ul>
      <Button disabled={busy} onClick={() => doctor.examine()}>
        {busy ? trans.__('Checking…') : trans.__('Check again')}
      </Button>
    </Section>
  );
}
