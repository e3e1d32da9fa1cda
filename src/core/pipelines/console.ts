/**
 * Where a browser finds a run in Pipelines' own UI, or null if that is not known. `lab` is the
 * address of JupyterLab: on Kubeflow one gateway serves both.
 */
export function consoleAddress(endpoint: string, lab: string, run: string): string | null {
  const [api, page] = [new URL(endpoint), new URL(lab)];
  const isKubeflows = /^ml-pipeline(-ui)?\.kubeflow(\.svc(\..*)?)?$/.test(api.hostname);
  const origin = isKubeflows
    ? page.pathname.startsWith('/notebook/') && `${page.origin}/pipeline`
    : api.pathname.endsWith('/pipeline') && endpoint;
  return origin ? `${origin}/#/runs/details/${encodeURIComponent(run)}` : null;
}
