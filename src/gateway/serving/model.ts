import type { BlobRef } from '../../contract/blob';
import { SlipwayError, unlessDamaged } from '../../contract/errors';
import { ValueSummary } from '../../contract/previews';
import { isVariable } from '../../core/lineage/items';
import { isAtOrBelow } from '../../core/paths';
import { currentAttempt, type IStepRecords } from '../../core/runs/state';
import type { IModelFiles } from '../../core/serving/formats';
import { artifactId } from '../../core/store/layout';
import { fileOfBlob, type IFile, type IFound } from '../lineage/source';
import { readBlobJson } from '../stores/blobs';
import type { IStore } from '../stores/store';

const ESTIMATOR = /^(sklearn|xgboost|lightgbm)\./;

/** A model that is to be served, wherever it is stored. */
export interface IModel {
  /** For people. */
  name: string;
  shape: IModelFiles;
  files: Map<string, IFile>;
  /** The id of the artifact that stands for it, given its main file. */
  artifact(main: string): string;
  /** How many numbers it takes, where that is known. */
  features: string | undefined;
}

export async function modelOfArtifact(found: IFound): Promise<IModel> {
  const { item } = found;
  const content = await found.content();
  if (!content || content.isOnlyNumbers) {
    throw new SlipwayError('invalid', `${item.name} holds no model; choose a model's artifact.`);
  }
  const own = await content.files();
  const isFolder = own.some(({ name }) => name);
  const { python_type: declared, source_name: named } = content.metadata;
  const type = isVariable(item) ? item.type : typeof declared === 'string' ? declared : null;
  const path = isFolder ? '' : typeof named === 'string' ? named : item.name;
  const beside = type ? [] : (found.filesBeside?.() ?? []);
  const variables = type ? [] : (found.variablesBeside?.() ?? []);
  const all = isFolder ? own : [...beside, ...own.map(file => ({ ...file, name: path }))];
  const files = new Map(all.map(file => [file.name, file]));
  return {
    name: item.name,
    shape: { path, type, files: [...files.keys()] },
    files,
    artifact: () => item.id,
    features:
      ValueSummary.safeParse(await content.summary()).data?.facts.features ??
      (variables.length ? await featuresAmong(await found.home(), variables) : undefined)
  };
}

/** The variable, file or folder of that name, as the steps have left it. */
export async function modelOfSteps(
  store: IStore,
  steps: IStepRecords[],
  wanted: string
): Promise<IModel> {
  const made = steps.flatMap(step => {
    const { attempt, result } = currentAttempt(step)!;
    return [...result!.files, ...result!.outputs].map((one, position) => ({
      ...{ type: null, summary: undefined, ...one },
      id: artifactId(attempt, position)
    }));
  });
  const variable = made.findLast(({ name, type }) => type && name === wanted);
  const byName = new Map(
    (variable ? [variable] : made.filter(({ type }) => !type)).map(one => [one.name, one])
  );
  const files = [...byName.keys()];
  if (!files.some(name => isAtOrBelow(wanted, name))) {
    throw new SlipwayError(
      'invalid',
      `No step kept a variable or wrote a file or folder "${wanted}"; name the model that the notebook makes, under Deploy.`
    );
  }
  return {
    name: wanted,
    shape: { path: wanted, type: variable?.type ?? null, files },
    files: new Map([...byName].map(([name, blob]) => [name, fileOfBlob(store, blob, name)])),
    artifact: main => byName.get(main)!.id,
    features: await featuresAmong(store, variable ? [variable] : made)
  };
}

/** A file does not say what it takes, but the estimators kept beside it do, if they agree. */
async function featuresAmong(
  store: IStore,
  variables: { type: string | null; summary?: BlobRef }[]
): Promise<string | undefined> {
  const summaries = await Promise.all(
    variables.map(({ type, summary }) =>
      summary && ESTIMATOR.test(type ?? '')
        ? unlessDamaged(readBlobJson(store, summary, ValueSummary))
        : Promise.resolve(null)
    )
  );
  const counts = new Set(summaries.flatMap(summary => summary?.facts.features ?? []));
  return counts.size === 1 ? [...counts][0] : undefined;
}
