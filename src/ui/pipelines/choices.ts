import { PageConfig } from '@jupyterlab/coreutils';
import * as z from 'zod';
import { EngineChoice } from '../../contract/runs';
import { kaleExperiment } from '../../core/kale/experiment';
import { Model } from '../common/model';

const STORAGE_KEY = `slipway:pipelines:${PageConfig.getBaseUrl()}`;
const MOST_KEPT = 100;

/** An empty experiment is the default one. */
const Choice = z.object({ path: z.string(), engine: EngineChoice, experiment: z.string() });
type Choice = z.infer<typeof Choice>;

/**
 * The engine and experiment of each file's cluster runs, newest first. Like the target, they are
 * about one person's cluster, and so are kept in the browser and not in the file.
 */
export class EngineChoices extends Model<{ choices: Choice[] }> {
  constructor() {
    super({ choices: stored() });
    window.addEventListener('storage', ({ key }) => {
      if (key === STORAGE_KEY) {
        this.update({ choices: stored() });
      }
    });
  }

  of(path: string): Choice {
    const choice = this.state.choices.find(one => one.path === path);
    return choice ?? { path, engine: 'auto', experiment: '' };
  }

  set(path: string, changes: Partial<Choice>): void {
    const others = this.state.choices.filter(one => one.path !== path);
    this.update({ choices: [{ ...this.of(path), ...changes }, ...others].slice(0, MOST_KEPT) });
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(this.state.choices));
    } catch {
      // The browser's storage is full, and the choice holds until the page is closed.
    }
  }

  /** The fields of a submit. */
  request(draft: { path: string; notebook?: unknown; target?: string }): {
    engine?: EngineChoice;
    experiment?: string;
  } {
    if (draft.target !== 'cluster') {
      return {};
    }
    const { engine, experiment } = this.of(draft.path);
    return { engine, experiment: experiment.trim() || kaleExperiment(draft.notebook) || undefined };
  }
}

function stored(): Choice[] {
  try {
    return z.array(Choice).parse(JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '[]'));
  } catch {
    return [];
  }
}
