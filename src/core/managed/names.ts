/** The rule that a name breaks. It is also a Service's name, and so must begin with a letter. */
export function nameProblem(name: string, longest: number, label = 'Name'): string | undefined {
  if (!name) {
    return `${label} is empty; use lower-case letters, digits and hyphens.`;
  }
  if (!/^[a-z]([a-z0-9-]*[a-z0-9])?$/.test(name)) {
    return `${label} "${name}" is not allowed; use lower-case letters, digits and hyphens, with a letter first and no hyphen last.`;
  }
  return name.length > longest
    ? `${label} "${name}" has ${name.length} characters; use at most ${longest}.`
    : undefined;
}

/** The stem itself or, if that is taken, the first free one of `stem-2`, `stem-3` and so on. */
export function freeName(stem: string, taken: string[], longest: number): string {
  for (let count = 1; ; count += 1) {
    const suffix = count > 1 ? `-${count}` : '';
    const name = stem.slice(0, longest - suffix.length).replace(/-+$/, '') + suffix;
    if (!taken.includes(name)) {
      return name;
    }
  }
}
