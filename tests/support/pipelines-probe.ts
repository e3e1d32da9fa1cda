/** Bundled and run inside a pod: prints what the gateway finds there with no setting at all. */

import { direct } from './pipelines-ground';

async function main() {
  const gateway = direct();
  const connection = await gateway.connection();
  const runs = connection.problem ? null : await gateway.call('pipelineRuns', {});
  process.stdout.write(JSON.stringify({ connection, runs }));
}

void main();
