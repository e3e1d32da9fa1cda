import { KEYWORDS, takeName } from '../text/python';
import { partsOfName } from './formats';

/** Built-in names that files are often called, and the names that a loading cell itself binds. */
const IN_USE = `all any bytes dict dir filter float format id input int len list map max min next
  object open print range set str sum type vars zip In Out
  Image Path gzip joblib json keras load_file np pd pickle shutil tempfile torch`.split(/\s+/);

/** Not among the letters that every Python knows. An old one refuses those of a newer Unicode. */
const FOREIGN =
  /(?:[^\w\u00c0-\u052f\u0904-\u097f\u05d0-\u06d3\u0e01-\u0e4e\u1e00-\u1eff\u3041-\u30fa\u30fc\u4e00-\u9fa5\uac00-\ud7a3]|\P{XID_Continue})+/gu;
const IDENTIFIER = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;

function identifierFor(name: string): string {
  const words = partsOfName(name)
    .stem.normalize('NFKC')
    .replace(FOREIGN, '_')
    .replace(/^_|_$/g, '');
  return IDENTIFIER.test(words) ? words : ['data', words].filter(Boolean).join('_');
}

/** A name that Python accepts and that is not among `taken`. */
export function variableName(name: string, isVariable: boolean, taken: string[]): string {
  const begun = isVariable && IDENTIFIER.test(name) ? name : identifierFor(name);
  const isReserved = KEYWORDS.includes(begun) || (!isVariable && IN_USE.includes(begun));
  return takeName(isReserved ? `${begun}_data` : begun, new Set(taken));
}
