import type { Exported } from '../../contract/exports';
import { listed } from '../format';

type Named<T> = Record<string, T>;

interface IDefinitions {
  parameters?: Named<{ parameterType: string }>;
  artifacts?: Named<{ artifactType: { schemaTitle: string } }>;
}

interface IPlatformExecutor {
  configMapAsVolume?: { configMapName: string }[];
  secretAsEnv?: { secretName: string }[];
  secretAsVolume?: { secretName: string }[];
  imagePullSecret?: { secretName: string }[];
  pvcMount?: { constant: string }[];
}

/** As much of the IR as its reader is told about. */
interface IDocuments {
  pipeline_spec: {
    root: { inputDefinitions?: IDefinitions; outputDefinitions?: IDefinitions };
    deploymentSpec: { executors: Named<{ container: { image: string } }> };
  };
  platform_spec: {
    platforms: { kubernetes: { deploymentSpec: { executors: Named<IPlatformExecutor> } } };
  };
}

const PYTHON_TYPES: Named<string> = {
  BOOLEAN: 'bool',
  NUMBER_INTEGER: 'int',
  NUMBER_DOUBLE: 'float',
  STRING: 'str',
  LIST: 'list',
  STRUCT: 'dict'
};

/** `where` is null for what it does not know. */
export function summarise(
  spec: { pipeline_spec: object; platform_spec: object },
  where: { store: string | null; namespace: string | null }
): Pick<Exported, 'inputs' | 'outputs' | 'needs'> {
  const { pipeline_spec: pipeline, platform_spec: platform } = spec as IDocuments;
  const executors = Object.values(platform.platforms.kubernetes.deploymentSpec.executors);
  const named = (noun: string, names: string[]) => {
    const distinct = [...new Set(names)];
    return distinct.length
      ? [`the ${noun}${distinct.length > 1 ? 's' : ''} ${listed(distinct)}`]
      : [];
  };
  const objects = [
    named(
      'ConfigMap',
      executors.flatMap(one => one.configMapAsVolume ?? []).map(one => one.configMapName)
    ),
    named(
      'Secret',
      executors
        .flatMap(one => [
          one.secretAsEnv ?? [],
          one.secretAsVolume ?? [],
          one.imagePullSecret ?? []
        ])
        .flatMap(secrets => secrets.map(one => one.secretName))
    ),
    named(
      'claim',
      executors.flatMap(one => one.pvcMount ?? []).map(one => one.constant)
    )
  ].flat();
  const images = Object.values(pipeline.deploymentSpec.executors).map(one => one.container.image);
  const namespace = where.namespace ? `the namespace ${where.namespace}` : 'its namespace';
  return {
    inputs: sockets(pipeline.root.inputDefinitions),
    outputs: sockets(pipeline.root.outputDefinitions),
    needs: [
      `its code and files in ${where.store ?? 'the store'}`,
      ...objects.map(object => `${object} in ${namespace}`),
      ...named('image', images)
    ]
  };
}

function sockets({ parameters = {}, artifacts = {} }: IDefinitions = {}): Exported['inputs'] {
  return [
    ...Object.entries(artifacts).map(([name, { artifactType }]) => ({
      name,
      type: artifactType.schemaTitle.replace(/^system\./, '')
    })),
    ...Object.entries(parameters).map(([name, { parameterType }]) => ({
      name,
      type: PYTHON_TYPES[parameterType]
    }))
  ];
}

/** Comments for the top of the file. The SDK takes its description from the first. */
export function headerOf(description: string, needs: string[]): string {
  const lines = [`Description: ${description}`, 'It needs:', ...needs.map(need => `- ${need}`)];
  return lines.map(line => `# ${line.replace(/[\p{C}\p{Z}]+/gu, ' ')}\n`).join('');
}
