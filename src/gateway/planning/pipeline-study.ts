import { existsSync } from 'node:fs';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import { Compute } from '../../contract/notebook';
import type { OutlineStep, Warning } from '../../contract/outline';
import { inputsCell } from '../../core/elyra/cells';
import { readPipeline } from '../../core/elyra/file';
import { ancestorsOf, type IWorkNode, workNodes } from '../../core/elyra/nodes';
import { type IPipelineParameters, readParameters, UNSET } from '../../core/elyra/parameters';
import { isTrue, namesIn, readProperties } from '../../core/elyra/properties';
import { notebookName } from '../../core/format';
import { layCompute } from '../../core/plan/compute';
import { JoinedNotebook } from '../../core/plan/joined';
import { parameterValues, textsIn } from '../../core/plan/parameters';
import { type ISettings, laySettings, withFlags } from '../../core/plan/settings';
import type { IProgram } from '../bundle/collect';
import { isInside } from '../io/files';
import { type Analysers, DEFAULT_KERNEL } from './analysers';
import { faultOf, readDocument } from './documents';
import type { IOutlineRequest } from './draft';
import { type INodeFile, isCode, readNodeFile } from './node-file';
import { type IRunStudy, type IStudy, planSteps } from './study';

const KERNELSPEC = { name: DEFAULT_KERNEL, display_name: 'Python 3', language: 'python' };

/** Study an Elyra pipeline. Each node is a step, and a program of its own. */
export async function studyPipeline(
  request: IOutlineRequest,
  analysers: Analysers
): Promise<IStudy> {
  const pipeline = readPipeline(await readDocument(request), path.basename(request.file));
  const { pipeline_defaults, pipeline_parameters } = pipeline.primary.app_data.properties;
  const nodes = workNodes(pipeline);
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
  const defaults = readProperties(pipeline_defaults, "the pipeline's defaults");
  const declared = readParameters(pipeline_parameters);
  warnings.push(...[...defaults.problems, ...declared.problems].map(message => ({ message })));
  const settings = withFlags(defaults, request.compute);
  return new PipelineStudy(request, { nodes, files, settings, declared, warnings });
}

interface IReading {
  nodes: IWorkNode[];
  /** Of the nodes that can run. */
  files: Map<IWorkNode, INodeFile>;
  settings: ISettings;
  declared: IPipelineParameters;
  warnings: Warning[];
}

const propertiesOf = ({ node }: IWorkNode) => node.app_data.component_parameters;

class PipelineStudy implements IStudy {
  readonly outline: IStudy['outline'];
  private readonly joined = new JoinedNotebook({ metadata: { kernelspec: KERNELSPEC }, cells: [] });
  private readonly neverReused = new Set<IWorkNode>();

  constructor(
    private readonly request: IOutlineRequest,
    private readonly reading: IReading
  ) {
    const steps = reading.nodes.map(work => this.outlineStep(work));
    this.outline = { steps, prelude: [], warnings: reading.warnings };
  }

  forRun({ parameters: typed, remote }: Parameters<IStudy['forRun']>[0]): IRunStudy {
    const { nodes, files, declared } = this.reading;
    const { parameters } = declared;
    const values = parameterValues({ parameters, computed: [], isPipeline: true }, typed);
    const given = nodes.map(work => this.parametersOf(work, values));
    // Neither names the run itself: a step whose variables changed could never be reused.
    const env = [
      { name: 'ELYRA_RUN_NAME', value: notebookName(this.request.file) },
      { name: 'ELYRA_RUNTIME_ENV', value: remote ? 'kfp' : 'local' }
    ];
    return {
      notebook: this.joined.notebook,
      kernel: DEFAULT_KERNEL,
      parameters,
      values,
      steps: planSteps(this.outline, at => ({
        compute: layCompute(Compute.parse({ env }), this.outline.steps[at].compute),
        key: this.neverReused.has(nodes[at]) ? null : '',
        folder: path.relative(path.dirname(this.request.file), this.folderOf(nodes[at])),
        kernel: files.get(nodes[at])!.kernel.name,
        environment: Object.keys(given[at])
      })),
      sharing: null,
      programs: nodes.map((work, at) =>
        this.programOf(work, [
          ...textsIn(given[at]),
          ...this.outline.steps[at].compute.env.map(({ value }) => value)
        ])
      ),
      include: []
    };
  }

  private outlineStep(work: IWorkNode): OutlineStep {
    const { files, settings } = this.reading;
    const file = files.get(work);
    // A catalog component's properties are its own, and only happen to share names with these.
    const own = readProperties(file ? propertiesOf(work) : {}, `the node "${work.name}"`);
    const { compute, reusable = true } = laySettings(settings, own);
    if (!reusable) {
      this.neverReused.add(work);
    }
    const notes = file ? [...file.notes, ...this.missing(work)] : [];
    const messages = [
      ...own.problems,
      ...notes.map(note => `Node "${work.name}" (${file?.name}): ${note}`)
    ];
    this.reading.warnings.push(...messages.map(message => ({ message })));
    return {
      name: work.name,
      after: work.after.map(({ name }) => name),
      edges: work.after.map(other => ({
        from: other.name,
        variables: [],
        files: files.has(other) ? namesIn(propertiesOf(other).outputs) : [],
        reasons: ['prev']
      })),
      cells: file ? this.addCells(work, file) : [],
      head: null,
      variables: file?.variables ?? [],
      compute,
      retries: 0,
      timeout: null,
      outputs: Object.fromEntries(file?.models.map(model => [model, true]) ?? [])
    };
  }

  /** Returns the positions of those that run. */
  private addCells(work: IWorkNode, { name, cells, launcher }: INodeFile): number[] {
    const { joined } = this;
    // As in Elyra, a node's own dependency beats an input of the same name.
    const own = namesIn(propertiesOf(work).dependencies).filter(dependency =>
      existsSync(path.resolve(this.folderOf(work), dependency))
    );
    const elsewhere = this.inputsOf(work).filter(
      ({ folder, pattern }) => folder && !own.includes(pattern)
    );
    joined.addTitle(work.name, name);
    const positions = [
      ...(elsewhere.length ? [joined.addCode(inputsCell(elsewhere))] : []),
      ...(launcher ? [joined.addCode(launcher)] : []),
      ...cells.map(cell => joined.add(cell))
    ];
    return positions.filter(at => isCode(joined.notebook.cells[at]));
  }

  /** The outputs that earlier nodes declare, each with the way to the last one to declare it. */
  private inputsOf(work: IWorkNode): { folder: string; pattern: string }[] {
    const ancestors = ancestorsOf(work);
    const declared = this.reading.nodes
      .filter(other => ancestors.has(other) && this.reading.files.has(other))
      .flatMap(other => {
        const folder = path.relative(this.folderOf(work), this.folderOf(other));
        return namesIn(propertiesOf(other).outputs).map(pattern => ({
          folder,
          pattern: path.normalize(pattern)
        }));
      })
      .filter(({ pattern }) => !/^(\/|\.\.?(\/|$))/.test(pattern));
    return [...new Map(declared.map(input => [input.pattern, input])).values()];
  }

  private missing(work: IWorkNode): string[] {
    const { dependencies, pipeline_parameters, include_subdirectories } = propertiesOf(work);
    const inputs = new Set(this.inputsOf(work).map(({ pattern }) => pattern));
    const files = namesIn(dependencies).flatMap(name => {
      const file = path.resolve(this.folderOf(work), name);
      if (!isInside(this.request.root, file)) {
        return `Its dependency ${name} is outside the Jupyter server's root folder and is not sent; move it inside.`;
      }
      const mayBeElsewhere =
        /[*?[]/.test(name) || isTrue(include_subdirectories) || inputs.has(name);
      return mayBeElsewhere || existsSync(file)
        ? []
        : `Its dependency ${name} does not exist; restore it, or take it off the list.`;
    });
    const parameters = namesIn(pipeline_parameters)
      .filter(name => !this.reading.declared.parameters.some(known => known.name === name))
      .map(
        name => `It asks for the parameter ${name}, which the pipeline does not have; add it there.`
      );
    return [...files, ...parameters];
  }

  /** The node's parameters that have a value, as JSON texts. */
  private parametersOf(work: IWorkNode, values: Record<string, string>): Record<string, string> {
    const { parameters, required } = this.reading.declared;
    const asked = namesIn(propertiesOf(work).pipeline_parameters);
    const given = parameters
      .filter(({ name }) => asked.includes(name))
      .map(({ name, default: initial }) => [
        name,
        Object.hasOwn(values, name) ? values[name] : initial
      ]);
    const [lacking] = given.find(([name, value]) => value === UNSET && required.has(name)) ?? [];
    if (lacking) {
      throw new SlipwayError(
        'invalid',
        `The node "${work.name}" needs the parameter ${lacking}, which has no default; give it a value, as with --param ${lacking}=VALUE.`
      );
    }
    return Object.fromEntries(given.filter(([, value]) => value !== UNSET));
  }

  private programOf(work: IWorkNode, texts: string[]): IProgram {
    const { path: file, launcher, facts, kernel } = this.reading.files.get(work)!;
    const { dependencies, include_subdirectories } = propertiesOf(work);
    const patterns = namesIn(dependencies).flatMap(name =>
      isTrue(include_subdirectories) && !name.includes('/') ? [name, `**/${name}`] : name
    );
    return {
      folder: path.dirname(file),
      facts,
      texts,
      needs: [...(launcher ? [path.basename(file)] : []), ...patterns],
      analyse: sources => kernel.analyser.facts(sources)
    };
  }

  private folderOf(work: IWorkNode): string {
    return path.dirname(this.reading.files.get(work)!.path);
  }
}
