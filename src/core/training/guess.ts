import type { Framework } from '../../contract/training';

const PACKAGES: Record<Framework, string[]> = {
  pytorch: [
    ...['torch', 'torchvision', 'torchaudio', 'lightning', 'pytorch_lightning', 'fastai', 'timm'],
    ...['accelerate', 'deepspeed', 'peft', 'trl']
  ],
  tensorflow: ['tensorflow', 'tf_keras', 'tensorflow_datasets', 'tensorflow_hub']
};
/** These run on either, so they count only where nothing else tells. */
const USUALLY: Record<string, Framework> = { transformers: 'pytorch', keras: 'tensorflow' };

const DISTRIBUTES: Record<Framework, RegExp> = {
  pytorch:
    /\b(torch\.distributed|init_process_group|init_device_mesh|DistributedDataParallel|\w*Trainer\s*\(|Accelerator\s*\(|PartialState\s*\(|Fabric\s*\(|deepspeed\.init|from torch import .*\bdistributed)/,
  tensorflow: /\b(MultiWorkerMirroredStrategy|ParameterServerStrategy|TFConfigClusterResolver)\b/
};
const READS_ITS_RANK = /["']((LOCAL_|NODE_|GROUP_)?RANK|(LOCAL_)?WORLD_SIZE|TF_CONFIG)["']/;
const SPAWNS =
  /\b(mp|multiprocessing)\.(spawn|start_processes)\s*\(|\bfrom torch\.multiprocessing import .*\b(spawn|start_processes)\b|\b(notebook_launcher|elastic_launch)\s*\(|\btorchrun\b|\btorch\.distributed\.(run|launch)\b|\baccelerate["', ]+launch\b|^\s*!\s*deepspeed\b/m;
const STARTS_PROCESSES = /\bProcess\s*\(.*\b(rank|world_size)\b/;

/** What the text of a program shows of how it trains. */
export class TrainingCode {
  private readonly text: string;

  constructor(sources: string[]) {
    this.text = sources
      .join('\n')
      .replace(/("""|''')[^]*?\1/g, '')
      .replace(/(^|\s)#.*$/gm, '');
  }

  framework(): Framework | null {
    const imported = [
      ...this.text.matchAll(/(?:^|[;:])\s*(?:from\s+(\w+)|import\s+([^;\n]+))/gm)
    ].flatMap(
      ([, from, names]) => from ?? names.split(',').map(name => /\w*/.exec(name.trim())![0])
    );
    const used = (['pytorch', 'tensorflow'] as const).filter(framework =>
      PACKAGES[framework].some(name => imported.includes(name))
    );
    const distributed = used.filter(framework => DISTRIBUTES[framework].test(this.text));
    const usual = Object.keys(USUALLY).find(name => imported.includes(name));
    return distributed[0] ?? used[0] ?? (usual ? USUALLY[usual] : this.spawns() ? 'pytorch' : null);
  }

  distributes(framework: Framework): boolean {
    return (
      DISTRIBUTES[framework].test(this.text) || READS_ITS_RANK.test(this.text) || this.spawns()
    );
  }

  /** Whether it starts a process for each rank itself. */
  spawns(): boolean {
    return SPAWNS.test(this.text) || STARTS_PROCESSES.test(this.text);
  }
}
