import path from 'node:path';
import { Compute } from '../../contract/notebook';
import type { OutlineStep, Warning } from '../../contract/outline';
import { inputsCell } from '../../core/elyra/cells';
import { readPipeline } from '../../core/elyra/file';
import { type IWorkNode, propertiesOf, workNodes } from '../../core/elyra/nodes';
import { nodeParameters, readParameters, undeclaredParameters } from '../../core/elyra/parameters';
import { namesIn, readProperties } from '../../core/elyra/properties';
import { notebookName } from '../../core/format';
import { JoinedNotebook } from '../../core/plan/joined';
import { layCompute } from '../../core/plan/layers';
import { parameterValues, textsIn } from '../../core/plan/parameters';
import { laySettings, withFlags } from '../../core/plan/settings';
import { faultOf } from '../io/faults';
import { portableRelative } from '../io/paths';
import { type Analysers, DEFAULT_KERNEL, KERNELSPEC } from './analysers';
import { readDocument } from './documents';
import type { IOutlineRequest } from './request';
import { type INodeData, nodeData } from './node-data';
import { type INodeFile, isCode, readNodeFile } from './node-file';
import { type IStudy, planSteps } from './study';

/** Study an Elyra pipeline. Each node is a step, and a program of its own. */
export async function studyPipeline(
  request: IOutlineRequest,
  analysers: Analysers
): Promise<IStudy> {
  const pipeline = readPipeline(await readDocument(request), path.basename(request.file));
  const nodes = workNodes(pipeline);
  const { files, warnings } = await readNodeFiles(nodes, request, analysers);
  const warn = (messages: string[]) => warnings.push(...messages.map(message => ({ message })));
  const { pipeline_defaults, pipeline_parameters } = pipeline.primary.app_data.properties;
  const defaults = readProperties(pipeline_defaults, "the pipeline's defaults");
  const declared = readParameters(pipeline_parameters);
  warn([...defaults.problems, ...declared.problems]);

  const common = withFlags(defaults, request.compute);
  const joined = new JoinedNotebook({ metadata: { kernelspec: KERNELSPEC }, cells: [] });
  const runnable = [...files].map(([work, file]) => {
    const own = readProperties(propertiesOf(work), `the node "${work.name}"`);
    const data = nodeData(work, files, request.root);
    const notes = [...file.notes, ...data.notes, ...undeclaredParameters(work, declared)];
    warn([...own.problems, ...notes.map(note => `Node "${work.name}" (${file.name}): ${note}`)]);
    return {
      work,
      file,
      data,
      cells: addCells(joined, work, file, data),
      ...laySettings(common, own)
    };
  });
  const byNode = new Map(runnable.map(entry => [entry.work, entry]));
  const steps = nodes.map((work): OutlineStep => {
    const { file, cells = [], compute = common.compute } = byNode.get(work) ?? {};
    return {
      name: work.name,
      after: work.after.map(({ name }) => name),
      edges: work.after.map(other => ({
        from: other.name,
        variables: [],
        files: namesIn(propertiesOf(other).outputs),
        reasons: ['prev']
      })),
      cells,
      head: null,
      variables: file?.variables ?? [],
      compute,
      retries: 0,
      timeout: null,
      training: null,
      outputs: Object.fromEntries(file?.models.map(model => [model, true]) ?? [])
    };
  });
  const outline = { steps, prelude: [], warnings };

  return {
    outline,
    forRun({ parameters: typed, remote }) {
      const { parameters } = declared;
      const values = parameterValues({ parameters, computed: [], isPipeline: true }, typed);
      const given = nodes.map(work => nodeParameters(work, declared, values));
      // Neither names the run itself: a step whose variables changed could never be reused.
      const env = [
        { name: 'ELYRA_RUN_NAME', value: notebookName(request.file) },
        { name: 'ELYRA_RUNTIME_ENV', value: remote ? 'kfp' : 'local' }
      ];
      return {
        notebook: joined.notebook,
        kernel: DEFAULT_KERNEL,
        parameters,
        values,
        steps: planSteps(outline, at => {
          const { file, reusable = true } = runnable[at];
          return {
            compute: layCompute(Compute.parse({ env }), outline.steps[at].compute),
            key: reusable ? '' : null,
            folder: portableRelative(path.dirname(request.file), file.folder),
            kernel: file.kernel.name,
            environment: Object.keys(given[at])
          };
        }),
        sharing: null,
        programs: runnable.map(({ file, data, compute }, at) => ({
          folder: file.folder,
          facts: file.facts,
          texts: [...textsIn(given[at]), ...compute.env.map(({ value }) => value)],
          needs: [...(file.launcher ? [path.basename(file.name)] : []), ...data.dependencies],
          analyse: sources => file.kernel.analyser.facts(sources)
        })),
        include: []
      };
    }
  };
}

/** Each node has either a file or a warning that blocks. */
async function readNodeFiles(nodes: IWorkNode[], request: IOutlineRequest, analysers: Analysers) {
  const files = new Map<IWorkNode, INodeFile>();
  const warnings: Warning[] = [];
  for (const work of nodes) {
    try {
      files.set(work, await readNodeFile(work.node, request, analysers));
    } catch (error) {
      warnings.push({
        message: `The node "${work.name}" cannot run. ${faultOf(error)}`,
        blocks: true
      });
    }
  }
  return { files, warnings };
}

/** Returns the positions of those that run. */
function addCells(
  joined: JoinedNotebook,
  work: IWorkNode,
  file: INodeFile,
  { inputs }: INodeData
): number[] {
  joined.addTitle(work.name, file.name);
  const positions = [
    ...(inputs.length ? [joined.addCode(inputsCell(inputs))] : []),
    ...(file.launcher ? [joined.addCode(file.launcher)] : []),
    ...file.cells.map(cell => joined.add(cell))
  ];
  return positions.filter(at => isCode(joined.notebook.cells[at]));
}
