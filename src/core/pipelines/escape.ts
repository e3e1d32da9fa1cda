/** The word joiner, which has no width. runner/pipeline/parameters.py takes it out again. */
const JOINER = '\u2060';
/** The kubelet spoils any character beyond ASCII that follows a dollar sign, so a small one stands in. */
const DOLLAR = `${JOINER}\ufe69`;

/** Argo leaves a tag alone if it is one word that it has no value for. */
const ARGO_TAG = /\{(?=\{)(?!\{ *(?!item|retries)\w+ *\}\})/g;
const MACRO = /\[(?=\[(Index|RunUUID|ScheduledTime|CurrentTime|uuid|schedule|now))/g;
const EXPANSION = /\$(?=\$|\P{ASCII}|\(([^)]*)\))/gu;

/**
 * Text on its way through Pipelines meets time macros, Argo's `{{…}}` and Kubernetes' `$(…)`.
 * Only what one of them would rewrite is broken up, so most text stays as it is.
 */
export function escapeText(text: string, mayBeSet: (variable: string) => boolean): string {
  return text
    .replaceAll(JOINER, JOINER + JOINER)
    .replace(ARGO_TAG, `{${JOINER}`)
    .replace(MACRO, `[${JOINER}`)
    .replace(EXPANSION, (dollar, name?: string) =>
      // All variables that Kubernetes, Argo and Pipelines set have an underscore.
      name === undefined || /[_$]/.test(name) || mayBeSet(name) ? DOLLAR : dollar
    );
}

/** Whether the text would arrive as it is, wherever it stands. */
export function isInert(text: string): boolean {
  return !/\$|\{\{|\[\[/.test(text);
}
