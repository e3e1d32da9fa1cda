import type { KernelQuestion, Meeting } from '../../contract/cells';

const UNSEEN =
  "The kernel does not see the Jupyter server's files, through which its variables travel; use a kernel on the server's own machine.";
const TOO_OLD = 'The kernel has a Python older than 3.9; choose a newer one.';

/** Written for any Python 3, so that an old one says so. JSON's escapes are Python's too. */
const PROGRAM = `
import json, os, sys
class Refusal(str):
    def __repr__(self):
        return json.dumps({"kind": "refused", "message": str(self)})
if sys.version_info < (3, 9):
    result = Refusal(${JSON.stringify(TOO_OLD)})
elif not os.path.isfile(runner) or not (os.path.isdir(folder) or kind == "forget"):
    result = Refusal(${JSON.stringify(UNSEEN)})
else:
    sys.path.insert(0, runner)
    try:
        from slipway_runner.live.main import answer
    finally:
        sys.path.remove(runner)
    result = answer(question)
`;

/** A Python expression whose `repr` is a `KernelAnswer`. It binds no name of the user's. */
export function kernelExpression({ folder, runner }: Meeting, asked: KernelQuestion): string {
  const question = JSON.stringify({ ...asked, folder });
  const given = JSON.stringify({ runner, folder, kind: asked.kind, question });
  const run = `__import__("builtins").exec(${JSON.stringify(PROGRAM)}, space)`;
  return `(lambda space: ${run} or space["result"])(${given})`;
}
