import { Framework } from '../../contract/training';
import type { PythonText } from './python-text';
import { type IReach, type IStepSources, reachOf } from './reach';

/** Libraries whose trainers distribute by themselves, unlike a class of that name in the notebook. */
const TRAINERS = [
  ...['lightning', 'pytorch_lightning', 'trl', 'composer', 'sentence_transformers', 'setfit'],
  'transformers'
];
const PACKAGES: Record<Framework, string[]> = {
  pytorch: [
    ...['torch', 'torchvision', 'torchaudio', 'fastai', 'timm', 'ignite', 'diffusers'],
    ...['accelerate', 'deepspeed', 'peft', ...TRAINERS.filter(name => name !== 'transformers')]
  ],
  tensorflow: ['tensorflow', 'tf_keras', 'tensorflow_hub']
};
/** These run on either, so they count only where nothing else tells. */
const USUALLY: Record<string, Framework> = {
  transformers: 'pytorch',
  keras: 'tensorflow',
  tensorflow_datasets: 'tensorflow'
};
const KERAS_ON_TORCH = /"KERAS_BACKEND"[\]\s=,]{1,9}"torch"/;

const DISTRIBUTES: Record<Framework, RegExp> = {
  pytorch:
    /\b(init_process_group|init_device_mesh|init_rpc|DistributedDataParallel|FullyShardedDataParallel|distrib_ctx|deepspeed\.init\w*|ignite\.distributed)\b|\b(Accelerator|PartialState|Fabric)\(/,
  tensorflow: /\b(MultiWorkerMirroredStrategy|ParameterServerStrategy|TFConfigClusterResolver)\b/
};
const READS_ITS_RANK = /"((LOCAL_|NODE_|GROUP_)?RANK|(LOCAL_)?WORLD_SIZE|TF_CONFIG)"/;
const SPAWNS =
  /\b(mp|multiprocessing)\.(spawn|start_processes)\(|\b(notebook_launcher|elastic_launch)\(|"accelerate",\s*"launch"|\bProcess\([^()]{0,200}\(\s*(local_)?rank\b/;
const SPAWNS_BY_NAME = /(?<![\w.])(spawn|start_processes)\(/;
const LAUNCHER = /^(torchrun|deepspeed|accelerate launch|torch\.distributed\.(run|launch))$/;
/** What may stand before a launcher in a command: variables, an interpreter and their options. */
const LEAD_IN = /^(\w+=|-|\\$|(env|time|nohup|exec|uv|run|system|sx)$|[{$]|python[\d.]*$)/;
const ON_ONE_MACHINE =
  /"MASTER_ADDR"\]\s*=\s*"(localhost|127\.0\.0\.1)"|init_method\s*=\s*f?"tcp:\/\/(localhost|127\.0\.0\.1)/;

/** What the text of a step's code shows of how it trains. */
export class TrainingCode {
  private readonly reach: IReach;
  private readonly imported: Set<string>;

  constructor(sources: IStepSources) {
    this.reach = reachOf(sources);
    this.imported = importsOf(this.reach.sees);
  }

  framework(): Framework | null {
    const { runs, sees } = this.reach;
    const among = (imported: Set<string>) =>
      Framework.options.filter(name => PACKAGES[name].some(one => imported.has(one)));
    const used = [...among(importsOf(runs)), ...among(this.imported)];
    const usual = Object.keys(USUALLY).find(name => this.imported.has(name));
    return (
      used.find(framework => shows(runs, DISTRIBUTES[framework])) ??
      used.find(framework => shows(sees, DISTRIBUTES[framework])) ??
      used.at(0) ??
      (this.spawns() || shows(sees, KERAS_ON_TORCH) ? 'pytorch' : usual ? USUALLY[usual] : null)
    );
  }

  distributes(framework: Framework): boolean {
    const { sees } = this.reach;
    const hasTrainer =
      TRAINERS.some(name => this.imported.has(name)) &&
      shows(sees, /Trainer[(),]|\bLightningCLI\(/);
    return (
      shows(sees, DISTRIBUTES[framework]) ||
      shows(sees, READS_ITS_RANK) ||
      (framework === 'pytorch' && (hasTrainer || this.spawns()))
    );
  }

  /** Whether it starts a process for each rank itself. */
  spawns(): boolean {
    const { runs } = this.reach;
    const hasName = ['spawn', 'start_processes'].some(name =>
      this.imported.has(`torch.multiprocessing.${name}`)
    );
    return (
      shows(runs, SPAWNS) ||
      (hasName && shows(runs, SPAWNS_BY_NAME)) ||
      runs.some(({ commands }) => commands.some(isLaunch))
    );
  }

  meetsOnOneMachine(): boolean {
    const { runs } = this.reach;
    return (
      shows(runs, ON_ONE_MACHINE) ||
      runs.some(({ commands }) => commands.some(command => command.includes('--standalone')))
    );
  }
}

function shows(texts: PythonText[], pattern: RegExp): boolean {
  return texts.some(({ code }) => pattern.test(code));
}

/** Both the dotted names and their packages. */
function importsOf(texts: PythonText[]): Set<string> {
  const names = texts.flatMap(text => text.imports());
  return new Set(names.flatMap(name => [name, name.split('.', 1)[0]]));
}

function isLaunch(line: string): boolean {
  return line.split(/[;&|]/).some(command => {
    const words = command
      .split(/\s+/)
      .filter(word => word && !LEAD_IN.test(word))
      .map(word => word.slice(word.lastIndexOf('/') + 1))
      .filter(word => !LEAD_IN.test(word));
    // Alone, this word is more often a strategy's or a package's name.
    const isMention = words.length === 1 && words[0] === 'deepspeed';
    return !isMention && [words[0], `${words[0]} ${words[1]}`].some(start => LAUNCHER.test(start));
  });
}
