import type { Workbench } from '../shell/workbench';

const PATIENCE_MS = 3000;

/**
 * Have the notebook's kernel leave its environment in a private file for the gateway, so that no
 * value passes through the browser. Says whether that changes what can be offered.
 */
export async function shareEnvironment({ client, lab }: Workbench, path: string): Promise<boolean> {
  const context = lab.notebooks.find(panel => panel.context.path === path)?.context;
  const kernel = context?.sessionContext.session?.kernel;
  // A busy kernel would hold up the run. What it had when it was last asked still counts.
  if (!context || kernel?.status !== 'idle') {
    return false;
  }
  const share = async () => {
    if ((await kernel.info).language_info.name.toLowerCase() !== 'python') {
      return false;
    }
    const { ticket, file } = await client.call('awaitEnvironment', {});
    const text = '__import__("json").dumps({**__import__("os").environ})';
    const written = `__import__("pathlib").Path(${JSON.stringify(file)}).write_text(${text})`;
    await kernel.requestExecute({
      code: '',
      silent: true,
      store_history: false,
      stop_on_error: false,
      user_expressions: { written }
    }).done;
    return (await client.call('takeEnvironment', { path: context.localPath, ticket })).isChanged;
  };
  const givingUp = new Promise<boolean>(resolve => setTimeout(resolve, PATIENCE_MS, false));
  // Without its answer, the variables that it started with are still offered.
  return Promise.race([share().catch(() => false), givingUp]);
}
