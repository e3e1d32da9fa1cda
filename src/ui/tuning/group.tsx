export function ExperimentsGroup() {
  return null;
}
