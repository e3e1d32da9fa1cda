import { messageOf, parseOrRefuse } from '../../contract/errors';
import type { Facts } from '../../contract/facts';
import {
  type Notebook,
  NOTEBOOK_OPTIONS_KEY,
  type Split,
  StepOptions
} from '../../contract/notebook';
import type { Warning } from '../../contract/outline';
import { listed } from '../format';
import type { ISegment } from '../graph/segments';
import type { IPart } from '../kale/compose';
import { readSettingTags, settingTags } from '../kale/step-tags';
import { readTags } from '../notebook/tags';
import { type ISettings, laySettings } from './settings';
import { describeCell } from './steps';

/** `compute` and `reusable` are for steps that choose none of their own. */
export interface IChoicesRequest extends ISettings {
  notebook: Notebook;
  /** The facts of the cells that run, by position. */
  facts: Map<number, Facts>;
  split: Split;
  /** The other notebooks among its cells, each with the settings that its steps start from. */
  parts?: (IPart & ISettings)[];
}

export function readStepOptions(saved: unknown, cell: number): StepOptions {
  return parseOrRefuse(
    StepOptions,
    saved ?? {},
    fault =>
      `The metadata.${NOTEBOOK_OPTIONS_KEY} of ${describeCell(cell)} is not valid (${fault}); correct or remove it.`
  );
}

type Choices = StepOptions & ISettings;

/** Lays what each step's first cell asks for over the notebook's settings. */
export class StepChoices {
  private readonly unset = StepOptions.parse({});
  private readonly read = new Map<number, Choices | null>();
  /** By a step's name as tagged, for its later parts. */
  private readonly earlier = new Map<string, Choices>();
  private readonly problems: Warning[] = [];

  constructor(private readonly request: IChoicesRequest) {}

  of({ name, head }: ISegment): Choices {
    const { notebook, parts, split } = this.request;
    const part = parts?.find(({ cell, cells }) => cell === head || cells.includes(head ?? -1));
    const { compute, reusable } = part ?? this.request;
    if (head === null) {
      return { ...this.unset, compute, reusable };
    }
    const { steps } = readTags(notebook.cells[head].metadata.tags);
    const tagged = JSON.stringify([part?.cell, split === 'tags' && steps.length ? steps : name]);
    let choices = this.earlier.get(tagged) ?? { ...this.unset, compute, reusable };
    for (const cell of new Set([part?.cell ?? head, head])) {
      const own = this.at(cell);
      choices = own
        ? {
            ...laySettings(choices, own),
            retries: own.retries || choices.retries,
            timeout: own.timeout ?? choices.timeout,
            training: own.training ?? choices.training,
            outputs: own.outputs
          }
        : { ...choices, outputs: {} };
    }
    this.earlier.set(tagged, this.earlier.get(tagged) ?? choices);
    return choices;
  }

  /** To be asked after all steps. From the cell `end` on, a selection has replaced the steps. */
  warnings(end = Infinity): Warning[] {
    const { notebook, facts } = this.request;
    const astray = [...facts.keys()].flatMap(cell => {
      const isSettled = this.read.has(cell) || cell >= end;
      const tags = isSettled ? [] : settingTags(notebook.cells[cell].metadata.tags);
      const message = () =>
        `The tags of ${describeCell(cell)} (${listed(tags)}) are not applied, because it starts no step; move them to a step's first cell.`;
      return tags.length ? { cell, message: message() } : [];
    });
    return [...this.problems, ...astray];
  }

  private at(cell: number): Choices | null {
    if (!this.read.has(cell)) {
      this.read.set(cell, this.readCell(cell));
    }
    return this.read.get(cell)!;
  }

  private readCell(cell: number): Choices | null {
    const { metadata } = this.request.notebook.cells[cell];
    const tags = settingTags(metadata.tags);
    if (!tags.length && metadata[NOTEBOOK_OPTIONS_KEY] === undefined) {
      return null;
    }
    const tagged = readSettingTags(tags, `on ${describeCell(cell)}`);
    this.problems.push(...tagged.problems.map(message => ({ cell, message })));
    try {
      const options = readStepOptions(metadata[NOTEBOOK_OPTIONS_KEY], cell);
      return { ...options, ...laySettings(tagged, options) };
    } catch (error) {
      this.problems.push({ cell, message: messageOf(error), blocks: true });
      return null;
    }
  }
}
