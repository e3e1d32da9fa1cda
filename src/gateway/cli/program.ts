import { Command, CommanderError, Option } from 'commander';
import type { ItemKind } from '../../contract/artifacts';
import { SlipwayError } from '../../contract/errors';
import type { IHost } from '../host/host';
import { notices } from '../host/notices';
import { errorCode } from '../io/files';
import { withNotebook } from './notebook-flags';
import { EXIT, say } from './terminal';

type Action<Args extends unknown[]> = (host: IHost, ...args: Args) => Promise<number>;

const KINDS: ItemKind[] = ['dataset', 'model', 'metrics', 'file', 'notebook', 'value', 'execution'];

// Each command loads only its own code and schemas.
const inspect = () => import('./inspect');
const running = () => import('./run');
const planning = () => import('./plan');

/** Run one `jupyter slipway` command, and return its exit status. */
export async function runCommand(host: IHost, args: string[]): Promise<number> {
  let status: number = EXIT.done;
  const program = new Command('jupyter slipway')
    .description('Run notebooks on this machine or on Kubernetes.')
    .exitOverride();

  const command = <Args extends unknown[]>(
    usage: string,
    description: string,
    load: () => Promise<Action<Args>>,
    target = 'local'
  ) =>
    program
      .command(usage)
      .description(description)
      .option('--target <target>', "local, cluster, or a burst target's Secret or context", target)
      .option('--context <name>', "the kubeconfig context (default: kubectl's, or the pod's own)")
      .option('--namespace <name>', "the namespace (default: the context's)")
      .action(async (...given) => void (status = await (await load())(host, ...(given as Args))));
  const withJson = (listing: Command) => listing.option('--json', 'print JSON');
  const withFollowing = (starting: Command) =>
    starting
      .option('--output <file>', 'write the executed notebook')
      .addOption(new Option('--detach', "print the run's id and return").conflicts('output'));

  withFollowing(
    withNotebook(
      command(
        'run <notebook> [arguments...]',
        'run a notebook, an Elyra pipeline or a script with its arguments, and follow it',
        async () => (await running()).run
      )
    )
  ).option('--reuse', 'skip steps whose code, parameters, inputs, files and image are unchanged');
  withFollowing(
    command(
      'resume <run>',
      'go on from where a run failed or paused',
      async () => (await running()).resumeRun
    )
  );
  withJson(
    withNotebook(
      command(
        'plan <notebook> [arguments...]',
        'show what a run would do',
        async () => (await planning()).plan
      )
    )
  );
  withNotebook(
    command(
      'compile <notebook> [arguments...]',
      'print a Kubeflow pipeline, a component of one, or the jobs of a run, and start nothing',
      async () => (await import('./compile')).compile,
      'cluster'
    )
  ).addOption(
    new Option('--to <format>', 'what to print; for a component, --step chooses the step')
      .choices(['kfp', 'component', 'manifests'])
      .makeOptionMandatory()
  );
  withJson(
    command(
      'profiles',
      'list the sizes that --profile can name, or import more',
      async () => (await import('./profiles')).profiles
    )
  )
    .option('--import <file>', "save those of a file: Slipway's, KubeSpawner's or Kubeflow's")
    .option('--share', "save in the namespace's ConfigMap; without --import, your own");
  withJson(command('runs', 'list runs, newest first', async () => (await inspect()).runs));
  command('logs <run>', "print a run's log", async () => (await inspect()).logs)
    .option('-f, --follow', 'go on until the run ends')
    .option('--step <name>', "only this step's, with all its attempts")
    .option('--rank <rank>', "of a training: one rank's, or all merged by time (default: 0)");
  command(
    'suspend <run>',
    "free a training's nodes until resume, keeping its checkpoint folder",
    async () => (await import('./suspend')).suspend
  );
  command(
    'cancel <run>',
    'stop a run, keeping its log and files',
    async () => (await inspect()).cancel
  );
  withJson(
    command(
      'artifacts [run]',
      'list the files and outputs of a run, or the newest artifacts of all runs',
      async () => (await import('./artifacts')).artifacts
    )
  )
    .addOption(new Option('--kind <kind>', 'only those of this kind').choices(KINDS))
    .option('--notebook <path>', 'only those of runs of the notebook at this path')
    .option('--search <words>', 'only those with all these in their name, type, step or run')
    .option('--pinned', 'only those that are pinned')
    .option('--limit <count>', 'the most to list (default: 100, or all of a run)');
  withJson(
    command(
      'lineage <artifact>',
      'show what an artifact or execution came from, and what came of it',
      async () => (await import('./artifacts')).lineage
    )
  );
  withJson(
    command(
      'quota',
      'show what is used of each quota, and what waits for it',
      async () => (await import('./quota')).quota,
      'cluster'
    )
  );
  withJson(
    command(
      'doctor',
      'check what runs need, and say how to fix what is missing',
      async () => (await inspect()).doctor
    )
  );
  command(
    'sign-in',
    "run the context's credential plugin again, and show its prompt",
    async () => (await import('./sign-in')).signIn,
    'cluster'
  );
  command(
    'create-store',
    "create a claim for the cluster's runs, in a namespace that has no store",
    async () => (await import('./create-store')).createStore,
    'cluster'
  )
    .option('--size <size>', 'how much it holds', '10Gi')
    .addOption(
      new Option('--access-mode <mode>', 'with the first, all runs share one node')
        .choices(['ReadWriteOnce', 'ReadWriteMany'])
        .default('ReadWriteOnce')
    )
    .option('--storage-class <name>', "its class (default: the cluster's)");

  notices.on('notice', say);
  // A reader such as `head` has seen enough. A run that was being followed goes on.
  process.stdout.on('error', error =>
    process.exit(errorCode(error) === 'EPIPE' ? EXIT.done : EXIT.failed)
  );
  try {
    await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) {
      return error.exitCode === 0 ? EXIT.done : EXIT.refused;
    }
    say(error instanceof SlipwayError ? error.message : String((error as Error).stack));
    return error instanceof SlipwayError ? EXIT.refused : EXIT.failed;
  }
}
