/** What commands do, gathered so that it loads as one piece when the first is used. */
export { connectCluster } from '../connection/connect-dialog';
export { chooseFirstTarget } from '../connection/first-target';
export { cancelSignIn, signIn } from '../connection/sign-in-actions';
export { createStore } from '../connection/store-dialog';
export { runNotebook } from '../pipeline/run-notebook';
export {
  bringFiles,
  cancelRun,
  deleteRun,
  resumeRun,
  retryRun,
  runAgain,
  suspendRun
} from '../runs/actions';
export { runAgainWith } from '../runs/again-dialog';
export {
  mergeStep,
  renameStep,
  setParameters,
  setSkipped,
  startStep,
  suggestSteps
} from '../steps/actions';
