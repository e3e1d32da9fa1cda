import { clause } from '../kubernetes/clause';

const OTHER_IMAGE = 'update it with a runtime image that has the same versions';

/** scikit-learn loads a model of another version with a mere warning, and may then predict wrongly. */
export function versionWarning(log: string): string | null {
  const [, made, runs] =
    /unpickle estimator \w+ from version ([\w.]+) when using version ([\w.]*\w)/.exec(log) ?? [];
  return made
    ? `The model was made with scikit-learn ${made} and its runtime has ${runs}, so answers may fail or be wrong; train it with ${runs}, or ${OTHER_IMAGE}.`
    : null;
}

/** Why a runtime ended, from the end of its log. */
export function explainCrash(log: string): string | null {
  const error = log.match(/^[\w.]*(Error|Exception): .*/gm)?.at(-1);
  if (!error) {
    return null;
  }
  const isAboutCode = /No module named|Can't get attribute|has no attribute|cannot import/.test(
    error
  );
  const fix = isAboutCode
    ? `it needs code or library versions that the runtime lacks, so train it with the runtime's, or ${OTHER_IMAGE}`
    : 'check its format, and see its log';
  return `Its runtime cannot load the model (${clause(error)}); ${fix}.`;
}
