import React from 'react';
import { DEFAULT_EXPERIMENT } from '../../contract/pipelines';
import type { EngineChoice } from '../../contract/runs';
import { kaleExperiment } from '../../core/kale/experiment';
import { LinkButton, Section } from '../common/controls';
import { useModel, usePart } from '../common/model';
import { SelectField } from '../common/select-field';
import { useWorkbench } from '../common/view';
import type { OutlineModel } from '../outline/model';
import { CommandIDs } from '../shell/ids';
import { ExperimentField } from './experiment-field';
import { faultLabel } from './faults';
import { usePipelines } from './hooks';

/** For the cluster target: what will run a document's steps, and in which experiment. */
export function EnginePicker({ outline }: { outline: OutlineModel }) {
  const { connection } = useWorkbench();
  const isCluster = usePart(connection, () => connection.target === 'cluster');
  return isCluster ? <Engine outline={outline} /> : null;
}

function Engine({ outline }: { outline: OutlineModel }) {
  const { engines, lab } = useWorkbench();
  const { app, trans } = lab;
  const { place, link, problem } = usePipelines();
  const steps = usePart(outline, state => state.outline?.steps.length);
  const kale = usePart(outline, () => kaleExperiment(outline.source?.state));
  useModel(engines);
  const { path } = outline.context;
  const { engine, experiment } = engines.of(path);
  // On a cluster without Pipelines, a single step has only one way to run.
  if (
    !place ||
    !steps ||
    (steps === 1 && engine === 'auto' && (link?.state ?? 'none') === 'none')
  ) {
    return null;
  }
  const wantsPipelines = engine === 'pipelines' || (engine === 'auto' && steps > 1);
  const isOnPipelines = wantsPipelines && link?.state === 'ready';
  const say = () => {
    if (!wantsPipelines) {
      return engine === 'jobs'
        ? trans._n('The step runs as a job, as chosen.', 'The steps run as jobs, as chosen.', steps)
        : trans.__('A single step runs as a job.');
    }
    if (!link) {
      return problem
        ? trans.__('Whether Kubeflow Pipelines can be used is not known now.')
        : trans.__('Looking for Kubeflow Pipelines…');
    }
    if (isOnPipelines) {
      return trans.__('Runs on Kubeflow Pipelines, and goes on without this server.');
    }
    if (engine === 'pipelines') {
      return link.problem
        ? trans.__('It cannot run until Kubeflow Pipelines can be used.')
        : trans.__('It cannot run: no Kubeflow Pipelines was found. Choose another engine.');
    }
    return link.problem
      ? trans.__('This server starts each step as a job, since Kubeflow Pipelines cannot be used.')
      : trans.__('This server starts each step as a job, since no Kubeflow Pipelines was found.');
  };
  const labels: Record<EngineChoice, string> = {
    auto: trans.__('Automatic'),
    pipelines: trans.__('Kubeflow Pipelines'),
    jobs: trans.__('Kubernetes jobs')
  };
  const isStuck = engine === 'pipelines' && link !== null && !isOnPipelines;
  return (
    <div className="jp-slipway-Engine">
      <div className={isStuck ? 'jp-slipway-Problem' : 'jp-slipway-Muted'} role="status">
        {say()}
      </div>
      {wantsPipelines && link?.problem && (
        <LinkButton
          title={link.problem.message}
          onClick={() => app.commands.execute(CommandIDs.browsePipelines)}
        >
          {trans.__('%1: see the fix', faultLabel(trans, link.problem.fault))}
        </LinkButton>
      )}
      {isOnPipelines && (
        <ExperimentField
          key={place}
          value={experiment}
          fallback={kale || DEFAULT_EXPERIMENT}
          onChange={name => engines.set(path, { experiment: name })}
        />
      )}
      <Section title={trans.__('Engine')} summary={labels[engine]}>
        <SelectField
          label={trans.__('Steps are run by')}
          help={trans.__('Automatic takes Pipelines for several steps, where it can be used.')}
          value={engine}
          onChange={next => engines.set(path, { engine: next })}
        >
          {Object.entries(labels).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectField>
      </Section>
    </div>
  );
}
