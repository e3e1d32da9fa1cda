import * as z from 'zod';
import { parseOrRefuse, SlipwayError } from '../../contract/errors';
import { checkJson, notJson, RESTORE } from '../text/json';

const OLDEST = 4;
const NEWEST = 8;

/** Elyra writes null, or nothing, for a field that is empty. */
const listOf = <S extends z.ZodType>(item: S) => z.preprocess(value => value ?? [], z.array(item));
const objectOf = <S extends z.ZodRawShape>(shape: S) =>
  z.preprocess(value => value ?? {}, z.looseObject(shape));
const Label = z.string().trim().catch('');

const Link = z.object({ node_id_ref: z.string(), port_id_ref: Label });
export type Link = z.infer<typeof Link>;
const Port = z.object({ id: Label, subflow_node_ref: Label, links: listOf(Link) });

const Node = z.object({
  id: z.string(),
  type: Label,
  op: Label,
  app_data: objectOf({
    label: Label,
    component_parameters: objectOf({ filename: Label }),
    ui_data: objectOf({ label: Label })
  }),
  subflow_ref: objectOf({ pipeline_id_ref: Label }),
  inputs: listOf(Port),
  outputs: listOf(Port)
});
export type Node = z.infer<typeof Node>;

const Flow = z.object({
  id: z.string(),
  nodes: listOf(Node),
  app_data: objectOf({
    properties: objectOf({
      pipeline_defaults: objectOf({}),
      pipeline_parameters: listOf(z.unknown())
    })
  })
});
export type Flow = z.infer<typeof Flow>;

const Header = z.object({
  primary_pipeline: Label,
  pipelines: z
    .array(z.object({ id: Label, app_data: objectOf({ version: z.coerce.number().catch(0) }) }))
    .min(1)
});

export interface IPipelineFile {
  name: string;
  primary: Flow;
  /** The primary one, and the insides of super nodes. */
  flows: Flow[];
}

export function isPipelineFile(path: string): boolean {
  return /\.pipeline$/i.test(path);
}

/** Read an Elyra pipeline, as text or parsed JSON. */
export function readPipeline(content: unknown, name: string): IPipelineFile {
  const saved = typeof content === 'string' ? parseText(content, name) : content;
  const explain = (fault: string) =>
    `${name} is not a valid Elyra pipeline (${fault}); ${RESTORE}.`;
  const header = parseOrRefuse(Header, saved, explain);
  const at = header.pipelines.findIndex(({ id }) => id === header.primary_pipeline);
  if (at < 0 && header.pipelines.length > 1) {
    throw new SlipwayError('invalid', explain('primary_pipeline names none of its pipelines'));
  }
  // The version comes first, since it explains whatever else is unfamiliar.
  checkVersion(header.pipelines[Math.max(at, 0)].app_data.version, name);
  const { pipelines } = parseOrRefuse(z.object({ pipelines: z.array(Flow) }), saved, explain);
  return { name, primary: pipelines[Math.max(at, 0)], flows: pipelines };
}

function checkVersion(version: number, name: string): void {
  const reads = `Slipway reads versions ${OLDEST} to ${NEWEST}`;
  if (version < OLDEST) {
    throw new SlipwayError(
      'invalid',
      `${name} ${version ? `is a pipeline of version ${version}` : 'states no pipeline version'}, and ${reads}; open it in Elyra, which migrates it, and save it.`
    );
  }
  if (version > NEWEST) {
    throw new SlipwayError(
      'invalid',
      `${name} is a pipeline of version ${version}, and ${reads}; upgrade jupyterlab-slipway.`
    );
  }
}

function parseText(text: string, name: string): unknown {
  if (!text.trim()) {
    throw new SlipwayError(
      'invalid',
      `${name} is empty; save it from Elyra's editor or ${RESTORE}.`
    );
  }
  checkJson(text, name);
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw notJson(text, name, error);
  }
}
