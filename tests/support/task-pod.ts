import { randomBytes, randomUUID } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import type { Profile } from './cluster';
import type { Files } from './notebooks';

const MOUNT = '/artifacts';

interface IPlatform {
  configMapAsVolume: { configMapName: string; mountPath: string }[];
  secretAsVolume?: { secretName: string; mountPath: string }[];
  emptyDirMounts: { mountPath: string }[];
  secretAsEnv: { secretName: string; keyToEnv: { secretKey: string; envVar: string }[] }[];
  fieldPathAsEnv: { name: string; fieldPath: string }[];
}

/**
 * Run a component's container, or one task's, by hand, as a pod whose artifacts lie on a claim. `inputs` are named
 * by their ports. tests/kubeflow has Pipelines run it.
 */
export async function runTaskPod(
  profile: Profile,
  yaml: string,
  values: object,
  inputs: Files,
  { task = '', pipelineRun = randomUUID() as string } = {}
) {
  const [spec, { platforms }] = parseAllDocuments(yaml, { version: '1.1' }).map(one => one.toJS());
  const label = task ? `exec-${task}` : Object.keys(spec.deploymentSpec.executors)[0];
  const { image, command, args, env } = spec.deploymentSpec.executors[label].container;
  const platform: IPlatform = platforms.kubernetes.deploymentSpec.executors[label];
  const { inputDefinitions, outputDefinitions = {} } = task
    ? spec.components[`comp-${task}`]
    : spec.root;

  const name = `task-${randomBytes(3).toString('hex')}`;
  const folder = profile.createClaim(name, inputs);
  chmodSync(folder, 0o777);
  const artifacts = (ports: object = {}) =>
    Object.fromEntries(
      Object.keys(ports).map(port => [
        port,
        { artifacts: [{ uri: `minio://${name}/${port}`, customPath: `${MOUNT}/${port}` }] }
      ])
    );
  const defaults = Object.entries<{ defaultValue: unknown }>(inputDefinitions.parameters).map(
    ([parameter, { defaultValue }]) => [parameter, defaultValue]
  );
  const given = {
    inputs: {
      parameterValues: {
        ...Object.fromEntries(defaults),
        ...values,
        slipway_pipeline_run: pipelineRun
      },
      artifacts: artifacts(inputDefinitions.artifacts)
    },
    outputs: { artifacts: artifacts(outputDefinitions.artifacts), outputFile: `${MOUNT}/report` }
  };
  const mounts = [
    ...platform.configMapAsVolume.map(({ configMapName, mountPath }) => ({
      mountPath,
      source: { configMap: { name: configMapName } }
    })),
    ...(platform.secretAsVolume ?? []).map(({ secretName, mountPath }) => ({
      mountPath,
      source: { secret: { secretName } }
    })),
    ...platform.emptyDirMounts.map(({ mountPath }) => ({ mountPath, source: { emptyDir: {} } })),
    { mountPath: MOUNT, source: { persistentVolumeClaim: { claimName: name } } }
  ];
  const container = {
    name: 'main',
    image,
    command,
    args: [...args.slice(0, -1), JSON.stringify(given)],
    env: [...env, ...variablesOf(platform)],
    volumeMounts: mounts.map(({ mountPath }, at) => ({ name: `v${at}`, mountPath }))
  };
  profile.apply({
    kind: 'Pod',
    metadata: { name },
    spec: {
      serviceAccountName: 'default-editor',
      restartPolicy: 'Never',
      containers: [container],
      volumes: mounts.map(({ source }, at) => ({ name: `v${at}`, ...source }))
    }
  });
  const phase = () => profile.get('pod', name).status.phase as string;
  await expect.poll(phase, { interval: 1000, timeout: 240_000 }).toMatch(/Succeeded|Failed/);
  return {
    phase: phase(),
    log: profile.kubectl('logs', name),
    read: (output: string) => readFileSync(path.join(folder, output), 'utf8')
  };
}

function variablesOf({ secretAsEnv, fieldPathAsEnv }: IPlatform): object[] {
  return [
    ...secretAsEnv.flatMap(({ secretName: name, keyToEnv }) =>
      keyToEnv.map(({ secretKey: key, envVar }) => ({
        name: envVar,
        valueFrom: { secretKeyRef: { name, key } }
      }))
    ),
    ...fieldPathAsEnv.map(({ name, fieldPath }) => ({
      name,
      valueFrom: { fieldRef: { fieldPath } }
    }))
  ];
}
