export function ModelsGroup() {
  return null;
}
