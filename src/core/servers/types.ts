import type { ServerType } from '../../contract/servers';
import { ANNOTATIONS } from './kind';

/** As Kubeflow's web app names them. It has no name for a desktop. */
const KUBEFLOW_NAMES: Record<ServerType, string> = {
  jupyter: 'jupyter',
  vscode: 'group-one',
  rstudio: 'group-two',
  desktop: 'desktop'
};

const IMAGE_SIGNS: [RegExp, ServerType][] = [
  [/desktop|vnc|xfce/, 'desktop'],
  [/rstudio/, 'rstudio'],
  [/code-?server|vscode/, 'vscode']
];

export function typeOfImage(image: string): ServerType {
  const name = image.slice(image.lastIndexOf('/') + 1);
  return IMAGE_SIGNS.find(([sign]) => sign.test(name))?.[1] ?? 'jupyter';
}

export function typeOfServer(annotations: Record<string, string> = {}, image: string): ServerType {
  const named = Object.entries(KUBEFLOW_NAMES).find(
    ([, name]) => name === annotations[ANNOTATIONS.type]
  );
  return (named?.[0] as ServerType | undefined) ?? typeOfImage(image);
}

export function serverPath(namespace: string, name: string): string {
  return `/notebook/${namespace}/${name}/`;
}

/** VS Code and RStudio answer at the root, so Kubeflow's gateway must take the prefix off. */
export function routingOf(type: ServerType, path: string): Record<string, string> {
  return {
    [ANNOTATIONS.type]: KUBEFLOW_NAMES[type],
    ...((type === 'vscode' || type === 'rstudio') && { [ANNOTATIONS.rewrite]: '/' }),
    ...(type === 'rstudio' && {
      [ANNOTATIONS.headers]: JSON.stringify({ 'X-RStudio-Root-Path': path })
    })
  };
}
