/** What the export commands do, gathered so that it loads as one piece. */
export { exportPipeline, exportStep } from './export';
export { publish } from './publish';
