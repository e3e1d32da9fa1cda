export const KEYWORDS =
  `False None True and as assert async await break class continue def del elif else except finally
   for from global if import in is lambda nonlocal not or pass raise return try while with yield
   __debug__`.split(/\s+/);

/** JSON's escapes are Python's too. */
export function pythonText(text: string): string {
  return JSON.stringify(text);
}

/** The first of `stem`, `stem_2`, `stem_3` and so on that is not among `taken`, to which it is added. */
export function takeName(stem: string, taken: Set<string>): string {
  let name = stem;
  for (let count = 2; taken.has(name); count += 1) {
    name = `${stem}_${count}`;
  }
  taken.add(name);
  return name;
}
