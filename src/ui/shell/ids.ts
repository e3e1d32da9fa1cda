export const CommandIDs = {
  runNotebook: 'slipway:run-notebook',
  runFile: 'slipway:run-file',
  runChanged: 'slipway:run-changed',
  train: 'slipway:train',
  trainStep: 'slipway:train-step',
  trainCells: 'slipway:train-cells',
  trainFile: 'slipway:train-file',
  showProfiles: 'slipway:show-profiles',
  startStep: 'slipway:start-step',
  renameStep: 'slipway:rename-step',
  mergeStep: 'slipway:merge-step',
  toggleSkip: 'slipway:toggle-skip',
  toggleParameters: 'slipway:toggle-parameters',
  suggestSteps: 'slipway:suggest-steps',
  showPipeline: 'slipway:show-pipeline',
  showRuns: 'slipway:show-runs',
  openRun: 'slipway:open-run',
  openExecutedNotebook: 'slipway:open-executed-notebook',
  bringFiles: 'slipway:bring-files',
  runAgain: 'slipway:run-again',
  suspendRun: 'slipway:suspend-run',
  resumeRun: 'slipway:resume-run',
  cancelRun: 'slipway:cancel-run',
  deleteRun: 'slipway:delete-run',
  compareRuns: 'slipway:compare-runs',
  openJob: 'slipway:open-job',
  suspendJob: 'slipway:suspend-job',
  resumeJob: 'slipway:resume-job',
  cancelJob: 'slipway:cancel-job',
  connectCluster: 'slipway:connect-cluster',
  createStore: 'slipway:create-store',
  doctor: 'slipway:doctor',
  openSettings: 'slipway:open-settings'
} as const;

/** Marks the tab of an Elyra pipeline. */
export const PIPELINE_FILE_CLASS = 'jp-slipway-PipelineDocument';

export const WidgetIDs = {
  sidebar: 'slipway-sidebar',
  pipeline: 'slipway-pipeline',
  status: 'slipway-status',
  profiles: 'slipway-profiles',
  train: (path: string) => `slipway-train-${encodeURIComponent(path)}`,
  run: (id: string) => `slipway-run-${id}`,
  comparison: (ids: string[]) => `slipway-compare-${ids.join('_')}`,
  job: (kind: string, name: string) => `slipway-job-${kind}-${name}`,
  executedNotebook: (id: string) => `slipway-executed-${id}`
} as const;
