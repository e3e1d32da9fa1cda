export const CommandIDs = {
  runNotebook: 'slipway:run-notebook',
  runFile: 'slipway:run-file',
  showPipeline: 'slipway:show-pipeline',
  showRuns: 'slipway:show-runs',
  openRun: 'slipway:open-run',
  openExecutedNotebook: 'slipway:open-executed-notebook',
  bringFiles: 'slipway:bring-files',
  runAgain: 'slipway:run-again',
  cancelRun: 'slipway:cancel-run',
  deleteRun: 'slipway:delete-run',
  connectCluster: 'slipway:connect-cluster',
  createStore: 'slipway:create-store',
  doctor: 'slipway:doctor',
  openSettings: 'slipway:open-settings'
} as const;

export const WidgetIDs = {
  sidebar: 'slipway-sidebar',
  pipeline: 'slipway-pipeline',
  status: 'slipway-status',
  run: (id: string) => `slipway-run-${id}`,
  executedNotebook: (id: string) => `slipway-executed-${id}`
} as const;
