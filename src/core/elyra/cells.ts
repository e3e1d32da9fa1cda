import { pythonText } from '../text/python';

/**
 * A cell that copies outputs from other folders into the working one. On a cluster Elyra puts a
 * node's inputs beside it, and locally it leaves them where they were written; this serves both.
 */
export function inputsCell(outputs: { folder: string; pattern: string }[]): string {
  const calls = outputs.map(
    ({ folder, pattern }) => `_bring(${pythonText(folder)}, ${pythonText(pattern)})`
  );
  return `def _bring(folder, pattern):
    import glob, os, shutil

    for found in glob.glob(os.path.join(glob.escape(folder), pattern.replace("[", "[[]"))):
        name = os.path.relpath(found, folder)
        if (os.getcwd() + "/").startswith(os.path.abspath(found) + "/"):
            continue
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        if os.path.isdir(found):
            shutil.copytree(found, name, dirs_exist_ok=True)
        else:
            shutil.copy(found, name)


${calls.join('\n')}
del _bring`;
}
