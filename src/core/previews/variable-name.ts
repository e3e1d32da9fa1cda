import { partsOfName } from './formats';

const KEYWORDS = `False None True and as assert async await break class continue def del elif else
  except finally for from global if import in is lambda nonlocal not or pass raise return try while
  with yield __debug__`.split(/\s+/);

/** Built-in names that files are often called, and the names that a loading cell itself binds. */
const IN_USE = `all any bytes dict dir filter float format id input int len list map max min next
  object open print range set str sum type vars zip In Out
  Image Path gzip joblib json keras load_file np pd pickle shutil tempfile torch`.split(/\s+/);

/** A name that Python accepts and that is not among `taken`. */
export function variableName(name: string, isVariable: boolean, taken: string[]): string {
  const words = (isVariable ? name : partsOfName(name).stem)
    .normalize('NFKC')
    .replace(/[^\p{L}\p{Nd}\p{Mn}\p{Mc}_]+/gu, '_');
  const bare = isVariable ? words : words.replace(/^_+|_+$/g, '');
  const begun = /^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(bare)
    ? bare
    : `data_${bare.replace(/\P{XID_Continue}/gu, '')}`.replace(/_$/, '');
  const isReserved = KEYWORDS.includes(begun) || (!isVariable && IN_USE.includes(begun));
  const base = isReserved ? `${begun}_data` : begun;
  let variable = base;
  for (let number = 2; taken.includes(variable); number++) {
    variable = `${base}_${number}`;
  }
  return variable;
}
