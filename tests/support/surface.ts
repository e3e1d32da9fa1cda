import * as z from 'zod';
import { NotebookOptions, StepOptions } from '../../src/contract/notebook';
import { operations, streams } from '../../src/contract/operations';
import { Settings } from '../../src/contract/settings';
import { CommandIDs } from '../../src/ui/shell/ids';
import type { Project } from './project';

/** For each part of what programs may rely on, its names, with spaces between them. */
export type Surface = Record<string, string>;

interface IShape {
  properties?: Record<string, IShape>;
  required?: string[];
  items?: IShape;
}

function shapeOf(schema: z.ZodType, io: 'input' | 'output'): IShape {
  const shape = z.toJSONSchema(schema, { io, unrepresentable: 'any' }) as IShape;
  return shape.items ?? shape;
}

/** With the fields of those that are objects, or lists of objects, as `outer.inner`. */
function fieldsOf(schema: z.ZodType, io: 'input' | 'output'): string {
  return Object.entries(shapeOf(schema, io).properties ?? {})
    .flatMap(([name, field]) => [
      name,
      ...Object.keys((field.items ?? field).properties ?? {}).map(inner => `${name}.${inner}`)
    ])
    .join(' ');
}

export const NEEDS = ' needs';

export async function currentSurface(project: Project): Promise<Surface> {
  const surface: Surface = {
    'command ids': Object.values(CommandIDs).join(' '),
    settings: fieldsOf(Settings, 'input'),
    "a notebook's metadata": fieldsOf(NotebookOptions, 'input'),
    "a step's metadata": fieldsOf(StepOptions, 'input')
  };
  for (const { method, path, input, output } of Object.values({ ...operations, ...streams })) {
    const route = `${method} ${path}`;
    surface[`${route} takes`] = fieldsOf(input, 'input');
    surface[route + NEEDS] = (shapeOf(input, 'input').required ?? []).join(' ');
    surface[`${route} gives`] = fieldsOf(output, 'output');
  }
  const commands = (await project.output('--help'))
    .split('Commands:')[1]
    .match(/(?<=^ {2})[\w-]+/gm)!;
  for (const command of commands.filter(name => name !== 'help')) {
    const help = await project.output(command, '--help');
    surface[`jupyter slipway ${command}`] = help.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm)!.join(' ');
  }
  return surface;
}
