import { addArtifactCommands } from '../artifacts/commands';
import { addBurstCommands } from '../burst/commands';
import { addCellsCommands } from '../cells/commands';
import { addCompareCommand } from '../charts/commands';
import { addExampleCommands } from '../examples/commands';
import { addExportCommands } from '../export/commands';
import { addJobCommands } from '../jobs/commands';
import { addPipelinesCommands } from '../pipelines/commands';
import { addResourcesCommands } from '../resources/commands';
import { addScheduleCommands } from '../schedules/commands';
import { addServerCommands } from '../servers/commands';
import { addServingCommands } from '../serving/commands';
import { addSharingCommands } from '../sharing/commands';
import { addTensorboardCommands } from '../tensorboards/commands';
import { addTuningCommands } from '../tuning/commands';
import { addVolumeCommands } from '../volumes/commands';
import { activateRightClickedCells } from './clicked-cell';
import { addCommands } from './commands';
import { logoIcon, pipelineIcon } from './icons';
import { WidgetIDs } from './ids';
import type { ILab } from './lab';
import { LazyPanel } from './lazy-panel';
import { addPipelineFiles } from './pipeline-files';
import { Registry } from './registry';
import { addStepCommands } from './step-commands';
import { addTrainCommands } from './train-commands';
import type { Workbench } from './workbench';

/** JupyterLab's own start-up comes first; then runs are followed even with no panel open. */
const FOLLOW_AFTER_MS = 2000;

/** All that happens while JupyterLab loads. Whatever else there is loads on demand. */
export function activate(lab: ILab): void {
  const { app, trans, restorer, notebooks } = lab;
  let loaded: Promise<Workbench> | undefined;
  const workbench = () =>
    (loaded ??= import('./workbench').then(({ Workbench }) => new Workbench(lab)));

  const sidebar = new LazyPanel(WidgetIDs.sidebar, async () =>
    (await import('../sidebar/sidebar')).createSidebar(await workbench())
  );
  const pipeline = new LazyPanel(WidgetIDs.pipeline, async () =>
    (await import('../pipeline/panel')).createPipelinePanel(await workbench())
  );
  for (const [panel, icon, name, side] of [
    [sidebar, logoIcon, trans.__('Slipway'), 'left'],
    [pipeline, pipelineIcon, trans.__('Pipeline'), 'right']
  ] as const) {
    panel.title.icon = icon;
    panel.title.caption = name;
    panel.node.setAttribute('role', 'region');
    panel.node.setAttribute('aria-label', name);
    app.shell.add(panel, side, { rank: 450 });
    restorer?.add(panel, panel.id);
  }

  const registry = new Registry(lab, workbench);
  addCommands(registry, addPipelineFiles(lab, workbench));
  addStepCommands(registry);
  activateRightClickedCells(lab);
  addCellsCommands(registry);
  addCompareCommand(registry);
  addPipelinesCommands(registry);
  addExportCommands(registry);
  addJobCommands(registry);
  addBurstCommands(registry);
  addTrainCommands(registry);
  addScheduleCommands(registry);
  addResourcesCommands(registry);
  addArtifactCommands(registry);
  addTuningCommands(registry);
  addServingCommands(registry);
  addTensorboardCommands(registry);
  addServerCommands(registry);
  addVolumeCommands(registry);
  addSharingCommands(registry);
  addExampleCommands(registry);

  void app.restored.then(() => {
    // A notebook should not have to wait for its chips.
    setTimeout(workbench, notebooks.size ? 0 : FOLLOW_AFTER_MS);
    notebooks.widgetAdded.connect(workbench, registry);
  });
}
