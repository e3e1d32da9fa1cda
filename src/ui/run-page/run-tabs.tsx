import React from 'react';
import type { RankChoice } from '../../contract/journal';
import type { RunDetail } from '../../contract/runs';
import { isActive } from '../../core/runs/state';
import { membersOf } from '../../core/training/members';
import { Empty } from '../common/controls';
import { useModel } from '../common/model';
import { useTrans } from '../common/view';
import { Yaml } from '../common/yaml';
import { UsageTab } from '../run-usage/tab';
import { ArtifactTable, Files } from './artifacts';
import { RunCharts } from './charts';
import { Log } from './log';
import type { RunPageModel } from './model';
import { Replicas } from './replicas';
import { StepIoTab } from './step-io';
import { type ITab, TabBar } from '../common/tab-bar';
import { Details, Metrics, RunEvents } from './tabs';
import { RankPicker } from './training';

export function RunTabs({ run, model }: { run: RunDetail; model: RunPageModel }) {
  const trans = useTrans();
  const { step, rank, tab, screen, revision } = useModel(model);
  const setTab = (next: string) => model.update({ tab: next });
  const steps = run.steps.filter(({ name }) => step === null || name === step);
  const artifacts = run.artifacts.filter(artifact => step === null || artifact.step === step);
  const files = artifacts.filter(({ type }) => type === null);
  const outputs = artifacts.filter(({ type }) => type !== null);
  const metrics = steps.flatMap(one => Object.keys(one.metrics)).length;
  const whenRead = (content: React.ReactNode) =>
    step === null || step === run.step ? content : <Empty>{trans.__('Loading…')}</Empty>;
  const training = step === null || step === run.step ? run.training : null;
  const state = steps.length === 1 ? steps[0].state : run.state;
  const isOpen = isActive(state) || state === 'waiting';
  // A rank is one step's, so choosing it chooses that step too.
  const chooseRank = (next: RankChoice) =>
    model.choose(run.steps.length > 1 ? run.step : step, next);
  const picker = (shown: RankChoice, offersAll: boolean) =>
    training && (
      <RankPicker training={training} rank={shown} offersAll={offersAll} onChoose={chooseRank} />
    );
  const charted = rank === 'all' ? 0 : rank;
  const tabs: (ITab | false)[] = [
    {
      key: 'log',
      label: trans.__('Log'),
      content: (
        <Log
          key={step}
          lines={screen.lines}
          dropped={screen.dropped}
          revision={revision}
          isOpen={isOpen}
          controls={picker(rank, true)}
          prefixOf={one => trans.__('[rank %1]', one)}
        />
      )
    },
    {
      key: 'io',
      label: trans.__('Inputs and outputs'),
      content: <StepIoTab run={run} step={step} onChoose={name => model.choose(name)} />
    },
    {
      key: 'charts',
      label: trans.__('Charts'),
      content: <RunCharts run={run} step={step} rank={charted} controls={picker(charted, false)} />
    },
    {
      key: 'usage',
      label: trans.__('Usage'),
      content: <UsageTab key={step} run={run} step={step} onChoose={name => model.choose(name)} />
    },
    training !== null && {
      key: 'replicas',
      label: trans.__('Replicas (%1)', membersOf(training).length),
      content: (
        <Replicas
          replicas={run.replicas}
          mayCome={isOpen}
          onOpen={({ ranks }, one = ranks[0]) => {
            chooseRank(one);
            setTab('log');
          }}
        />
      )
    },
    metrics > 0 && {
      key: 'metrics',
      label: trans.__('Metrics (%1)', metrics),
      content: <Metrics run={run} steps={steps} />
    },
    {
      key: 'files',
      label: files.length ? trans.__('Files (%1)', files.length) : trans.__('Files'),
      content: <Files run={run} artifacts={files} />
    },
    outputs.length > 0 && {
      key: 'outputs',
      label: trans.__('Outputs (%1)', outputs.length),
      content: <ArtifactTable run={run} artifacts={outputs} />
    },
    {
      key: 'events',
      label: trans.__('Events'),
      content: whenRead(<RunEvents run={run} steps={steps} />)
    },
    {
      key: 'details',
      label: trans.__('Details'),
      content: whenRead(<Details run={run} steps={steps} />)
    },
    {
      key: 'yaml',
      label: trans.__('YAML'),
      content:
        steps.length === 1 ? (
          whenRead(<Yaml yaml={run.yaml} />)
        ) : (
          <Empty>{trans.__('Choose a step to see its YAML.')}</Empty>
        )
    }
  ];
  return <TabBar tabs={tabs.filter(one => one !== false)} chosen={tab} onChoose={setTab} />;
}
