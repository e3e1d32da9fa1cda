import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';
import { Button } from '../common/controls';
import { useModel } from '../common/model';
import { useTrans } from '../common/view';
import { choicesFrom, readChoices } from './choices';
import { Fields } from './fields';
import { Manifests } from './manifests';
import type { TrainModel } from './model';
import { Verdict } from './verdict';

export function TrainPage({ model }: { model: TrainModel }) {
  const trans = useTrans();
  const { scope, isSubmitting } = useModel(model);
  const { path } = model.subject;
  const isSaved =
    Boolean(scope?.own.training) &&
    JSON.stringify(readChoices(choicesFrom(scope!.own), trans)) === JSON.stringify(model.chosen);
  return (
    <div className="jp-slipway-FormPage jp-slipway-Train">
      <header>
        <h2 title={path}>{trans.__('Train %1', PathExt.basename(path))}</h2>
      </header>
      <div className="jp-slipway-Train-columns">
        <div className="jp-slipway-Train-fields">
          <Fields model={model} />
        </div>
        <aside aria-label={trans.__('Check')}>
          <Verdict model={model} />
          <div className="jp-slipway-RunButtons">
            <Button
              primary
              disabled={isSubmitting || !model.isComplete}
              onClick={() => model.submit()}
            >
              {isSubmitting ? trans.__('Starting…') : trans.__('Train')}
            </Button>
            {scope?.save && (
              <Button
                disabled={isSaved || !model.isComplete}
                title={trans.__(
                  'Keep these choices in the notebook, so that every run trains this step'
                )}
                onClick={() => model.saveInStep()}
              >
                {isSaved ? trans.__('Saved in the step') : trans.__('Save in the step')}
              </Button>
            )}
          </div>
          <Manifests model={model} />
        </aside>
      </div>
    </div>
  );
}
