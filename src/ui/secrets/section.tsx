import type { TranslationBundle } from '@jupyterlab/translation';
import React, { useEffect, useState } from 'react';
import { messageOf } from '../../contract/errors';
import type { SecretOffer, SecretsPreview } from '../../contract/secrets';
import { targetsOf } from '../../core/burst/steps';
import { AddField } from '../common/add-field';
import { Empty, Notice, Section } from '../common/controls';
import { usePart } from '../common/model';
import { useTrans, useWorkbench } from '../common/view';
import type { ISectionProps } from '../pipeline/section-props';
import { decideSecrets } from './decisions';
import { Offers } from './offers';

export function SecretsSection({ plan, preview }: ISectionProps) {
  const workbench = useWorkbench();
  const { trans } = workbench.lab;
  const runTarget = usePart(workbench.connection, () => workbench.connection.target);
  const targets = new Set(
    preview?.steps.flatMap(({ compute }) => [
      ...(runTarget === 'cluster' && !compute.burst ? [runTarget] : []),
      ...targetsOf(compute)
    ])
  );
  if (!preview || targets.size === 0) {
    return null;
  }
  const { secrets } = preview;
  const offers = secrets?.destinations.flatMap(one => one.offers) ?? [];
  const needsLook = Boolean(offers.length || secrets?.missing.length);
  return (
    <Section title={trans.__('Secrets')} summary={summarise(secrets, trans)} open={needsLook}>
      {secrets ? (
        <Settled secrets={secrets} />
      ) : (
        <Empty>{trans.__('The code names no variable or token file of the kernel.')}</Empty>
      )}
      {[...targets].map(target => (
        <Choices
          key={target}
          path={plan.outline.context.localPath}
          target={target}
          offers={secrets?.destinations.find(one => one.target === target)?.offers ?? NO_OFFERS}
        />
      ))}
    </Section>
  );
}

const NO_OFFERS: SecretOffer[] = [];

function summarise(secrets: SecretsPreview | null, trans: TranslationBundle): string {
  const offers = secrets?.destinations.flatMap(one => one.offers) ?? [];
  const count = (test: (offer: SecretOffer) => unknown) => offers.filter(test).length;
  const missing = (secrets?.missing.length ?? 0) + count(offer => offer.isAbsent);
  const undecided = count(({ isSent, isUsed }) => isSent === null && isUsed);
  const sent = count(({ isSent, isAbsent }) => isSent && !isAbsent);
  const inherited = Object.values(secrets?.inherited ?? {}).flat().length;
  const parts = [
    missing && trans.__('%1 missing', missing),
    undecided && trans.__('%1 to decide', undecided),
    sent && trans.__('%1 sent', sent),
    inherited && trans.__('%1 inherited', inherited)
  ];
  return parts.filter(Boolean).join(', ') || trans.__('None');
}

/** What is missing, and what comes along unasked. */
function Settled({ secrets: { inherited, missing } }: { secrets: SecretsPreview }) {
  const trans = useTrans();
  const kinds: [string[], string][] = [
    [inherited.podDefaults, trans.__('PodDefault')],
    [inherited.variables, trans.__('variable')],
    [inherited.paths, trans.__('mounted')],
    [inherited.pullSecrets, trans.__('pull secret')]
  ];
  const rows = (names: string[], note: string, className: string) =>
    names.map(name => (
      <li key={`${note} ${name}`}>
        <span title={name}>{name}</span>
        <span className={className}>{note}</span>
      </li>
    ));
  return (
    <>
      {missing.length > 0 && (
        <fieldset className="jp-slipway-Secrets">
          <legend>{trans.__('Read by the code, and set nowhere')}</legend>
          <ul className="jp-slipway-Files">
            {rows(missing, trans.__('missing'), 'jp-slipway-Problem')}
          </ul>
        </fieldset>
      )}
      {kinds.some(([names]) => names.length) && (
        <fieldset className="jp-slipway-Secrets">
          <legend>{trans.__('Inherited from this server')}</legend>
          <ul className="jp-slipway-Files">
            {kinds.flatMap(([names, note]) => rows(names, note, 'jp-slipway-Muted'))}
          </ul>
        </fieldset>
      )}
    </>
  );
}

function Choices({
  path,
  target,
  offers
}: {
  path: string;
  target: string;
  offers: SecretOffer[];
}) {
  const workbench = useWorkbench();
  const trans = useTrans();
  const [problem, setProblem] = useState<string | null>(null);
  // A tick shows at once, and the next plan confirms it.
  const [pending, setPending] = useState(new Map<string, boolean>());
  useEffect(() => setPending(new Map()), [offers]);
  const choose = (name: string, isSent: boolean) => {
    setPending(new Map(pending).set(name, isSent));
    setProblem(null);
    decideSecrets(workbench, path, target, { [name]: isSent }).catch((error: unknown) => {
      setPending(new Map());
      setProblem(messageOf(error));
    });
  };
  return (
    <Offers
      target={target}
      offers={offers}
      isTicked={({ name, isSent }) => pending.get(name) ?? isSent === true}
      onChange={choose}
    >
      {problem && <Notice kind="error">{problem}</Notice>}
      <AddField
        label={trans.__('Name of another variable or token file')}
        placeholder={trans.__('Variable or file name')}
        onAdd={name => choose(name, true)}
      />
    </Offers>
  );
}
