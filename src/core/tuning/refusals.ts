/** What Katib's webhook refuses because of how the cluster is set up, in plain words. */
export function explainKatibRefusal(detail: string): string | null {
  const label = /the namespace lacks label "(.*?): (.*?)"/.exec(detail);
  if (label) {
    return `Katib is not turned on for this namespace; ask an admin to give it the label ${label[1]}=${label[2]}.`;
  }
  const algorithm = /unable to get Suggestion config data for algorithm ([\w-]+)/.exec(detail);
  if (algorithm) {
    return `This cluster's Katib has no algorithm ${algorithm[1]}; choose another.`;
  }
  return detail.includes('unable to get EarlyStopping config data')
    ? "This cluster's Katib cannot stop trials early; turn that off."
    : null;
}
