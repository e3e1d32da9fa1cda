import type { Widget } from '@lumino/widgets';
import React from 'react';
import { ArtifactsSection } from '../artifacts/section';
import { BurstSection } from '../burst/section';
import { View } from '../common/view';
import { TargetPicker } from '../connection/target-picker';
import { DoctorSection } from '../doctor/section';
import { JobsSection } from '../jobs/section';
import { PipelinesSection } from '../pipelines/section';
import { ResourcesSection } from '../resources/section';
import { RunsSection } from '../runs/section';
import { SchedulesSection } from '../schedules/section';
import type { Workbench } from '../shell/workbench';
import { WorkspaceSection } from './workspace';

export function createSidebar(workbench: Workbench): Widget {
  return new View(
    workbench,
    <div className="jp-slipway-Panel jp-slipway-Sidebar">
      <h2>{workbench.lab.trans.__('Slipway')}</h2>
      <TargetPicker full />
      <RunsSection />
      <ResourcesSection />
      <ArtifactsSection />
      <WorkspaceSection />
      <BurstSection />
      <SchedulesSection />
      <PipelinesSection />
      <JobsSection />
      <DoctorSection />
    </div>
  );
}
