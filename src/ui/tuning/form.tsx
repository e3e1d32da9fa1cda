import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';
import { Empty, Notice } from '../common/controls';
import { useModel, usePart } from '../common/model';
import { useTrans, useWorkbench } from '../common/view';
import { useManagedList } from '../managed/hooks';
import { Fields } from './fields';
import { readTunings } from './labels';
import type { TuneModel } from './model';
import { Verdict } from './verdict';

export function TuneForm({ model }: { model: TuneModel }) {
  const trans = useTrans();
  const { path } = model.context;
  return (
    <div className="jp-slipway-FormPage jp-slipway-Train jp-slipway-Tune">
      <header>
        <h2 title={path}>{trans.__('Tune %1', PathExt.basename(path))}</h2>
      </header>
      <Body model={model} />
    </div>
  );
}

function Body({ model }: { model: TuneModel }) {
  const trans = useTrans();
  useModel(model);
  const { preview, problem } = useModel(model.plan);
  const outlined = useModel(model.plan.outline);
  const { value: list, problem: unread } = useManagedList('experiment', readTunings);
  const hasNoCluster = usePart(
    useWorkbench().connection,
    state => state.connection?.state === 'none'
  );
  const fault =
    outlined.problem ?? outlined.outline?.warnings.find(({ blocks }) => blocks)?.message ?? problem;
  if (hasNoCluster) {
    return <Notice kind="info">{trans.__('Tuning needs a cluster; connect one.')}</Notice>;
  }
  if (list?.missing && list.missing.why !== 'unreachable') {
    return <Notice kind="info">{list.missing.message}</Notice>;
  }
  if (list && !list.missing && !list.may.create) {
    return (
      <Notice kind="info">
        {trans.__('This account may not create Katib experiments; ask an admin for that right.')}
      </Notice>
    );
  }
  if (!preview || !list) {
    const message = fault ?? unread?.message;
    return message ? (
      <Notice kind="error">{message}</Notice>
    ) : (
      <Empty>{trans.__('Reading…')}</Empty>
    );
  }
  if (preview.parameters.length === 0) {
    return (
      <Notice kind="info">
        {trans.__(
          'The notebook has no parameters to tune; mark a cell as parameters from its context menu, and assign them there.'
        )}
      </Notice>
    );
  }
  const { sweep, problems } = model.read(list.items.map(({ name }) => name));
  return (
    <div className="jp-slipway-Train-columns">
      <div className="jp-slipway-Train-fields">
        <Fields {...{ model, sweep, problems, preview }} />
      </div>
      <aside aria-label={trans.__('Check')}>
        <Verdict {...{ model, sweep, problems, preview }} />
      </aside>
    </div>
  );
}
