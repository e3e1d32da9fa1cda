import React from 'react';
import type { Request } from '../../contract/operations';
import type { Preview } from '../../contract/plan';
import type { SecretsPreview } from '../../contract/secrets';
import { showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { planDocument } from '../pipeline/document';
import type { Workbench } from '../shell/workbench';
import { decideSecrets } from './decisions';
import { shareEnvironment } from './live-environment';
import { Offers } from './offers';

type Draft = Omit<Request<'plan'>, 'parameters'>;
/** By target, and then by name. */
type Ticks = Record<string, Record<string, boolean>>;

export function leavesServer(target: string | undefined, preview: Preview | null): boolean {
  return (
    (target ?? 'local') !== 'local' || Boolean(preview?.steps.some(step => step.compute.burst))
  );
}

/** Plan a document and ask about its secrets. Null if the user thinks better of it. */
export async function planWithConsent(workbench: Workbench, draft: Draft) {
  const plan = async () => {
    const first = await planDocument(workbench, draft);
    const isStale =
      leavesServer(draft.target, first.preview) && (await shareEnvironment(workbench, draft.path));
    return isStale ? planDocument(workbench, draft) : first;
  };
  const planned = await withProgress(workbench.lab.trans.__('Reading the code…'), plan());
  return (await askConsent(workbench, planned.request.path, planned.preview.secrets))
    ? planned
    : null;
}

/** Before work that plans for itself, and says best what is wrong with the document. */
export async function consentsForCluster(workbench: Workbench, draft: Omit<Draft, 'target'>) {
  if (workbench.connection.state.connection?.state === 'none') {
    return true;
  }
  const forCluster = { ...draft, target: 'cluster' };
  await shareEnvironment(workbench, draft.path);
  const planning = planDocument(workbench, forCluster).catch(() => null);
  const planned = await withProgress(workbench.lab.trans.__('Reading the code…'), planning);
  return !planned || askConsent(workbench, planned.request.path, planned.preview.secrets);
}

/** Ask about those that the code uses and the user has not decided on. False if they cancel. */
export async function askConsent(
  workbench: Workbench,
  path: string,
  secrets: SecretsPreview | null | undefined
): Promise<boolean> {
  const { trans } = workbench.lab;
  const open = (secrets?.destinations ?? [])
    .map(({ target, offers }) => ({
      target,
      offers: offers.filter(({ isSent, isUsed }) => isSent === null && isUsed)
    }))
    .filter(({ offers }) => offers.length > 0);
  if (open.length === 0) {
    return true;
  }
  // Nothing goes to another cluster for a mere press of Enter.
  const initial = open.map(({ target, offers }) => [
    target,
    Object.fromEntries(offers.map(({ name }) => [name, target === 'cluster']))
  ]);
  return showForm<Ticks>(workbench, {
    title: trans.__('Send these secrets?'),
    accept: trans.__('Continue'),
    initial: Object.fromEntries(initial),
    fields: (ticks, change) => (
      <>
        <p>
          {trans.__(
            'The code may need these, and its job does not have them. Those that you tick travel as a Kubernetes Secret.'
          )}
        </p>
        {open.map(({ target, offers }) => (
          <Offers
            key={target}
            target={target}
            offers={offers}
            isTicked={({ name }) => ticks[target][name]}
            onChange={(name, isSent) => change({ [target]: { ...ticks[target], [name]: isSent } })}
          />
        ))}
        <p className="jp-slipway-Muted">
          {trans.__('Your choice is remembered. Change it under Secrets in the Pipeline panel.')}
        </p>
      </>
    ),
    async submit(ticks) {
      for (const [target, choices] of Object.entries(ticks)) {
        await decideSecrets(workbench, path, target, choices);
      }
    }
  });
}
