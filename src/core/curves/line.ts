import { type IMeaning, isSplit, meaningOf } from './names';

export interface IValue {
  name: string;
  meaning: IMeaning;
  value: number;
  isPercent: boolean;
}

/** What one line of a log says about training. */
export interface ILine {
  epoch: number | null;
  step: number | null;
  /** How far through something it is, as in `[640/60000]` or a progress bar. */
  progress: { done: number; total: number | null } | null;
  bar: 'keras' | 'tqdm' | null;
  /** The split that the line ends in, such as `test` after `Test set:`. */
  split: string | null;
  values: IValue[];
}

/** Every pattern here has bounded repeats or cannot backtrack, so time is linear in the line. */
const WORD = /[\p{L}\p{N}_][\p{L}\p{N}_@./-]*(?: ?\((?:[a-z]{1,12}|%)\))?/giu;
const NUMBER = String.raw`[-+]?(?:(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,40})(?:\.\d{0,40})?|\.\d{1,40})(?:e[-+]?\d{1,3})?`;
const VALUE = new RegExp(
  [
    String.raw`(?:["']?[ \t]{0,20}([:=])[ \t]{0,20}|[ \t]{1,20}(?:is )?)`,
    // tensor(0.3), np.float32(0.3), tensor([0.3]), <tf.Tensor: …, numpy=0.3>, '0.3' and [3/10]
    String.raw`(?:[a-z][\w.]{0,30}\(|<tf\.Tensor: shape=\(\), dtype=\w{1,10}, numpy=)?(["']|\[ {0,8})?`,
    String.raw`(${NUMBER}|[-+]?(?:nan|infinity|inf))`,
    String.raw`(?:(?: ?/ {0,8}| of )(\d{1,15}))?( ?%| ?\([\d.]{1,8}%\))?`,
    // The start of a time, a date, an address or a word is no number.
    String.raw`(?![\p{L}\p{N}_]|[.:/-]\d)`
  ].join(''),
  'iuy'
);
const UNIT =
  / ?(?:[mµun]?s|secs?|seconds|min|minutes|h|hours|[kmgt]i?b|bytes|\w{1,12}\/s(?:ec)?)(?![\w:=]| ?[:=])/iy;
const KERAS_BAR = /^ {0,12}(\d{1,12})\/(\d{1,12}|Unknown) (?:━|\[[=>.]|- |\d{1,9}m?s )/;
const TQDM_BAR = /(?:\| {0,12}(\d{1,12})\/(\d{1,12})|(?<![\w./])(\d{1,12})[a-z]{2,10}) \[\d\d?:/;
const FRACTION = /(?<![\w/.])(\d{1,12}) ?\/ {0,8}(\d{1,12})(?![\w/.])/;
/** `[3/25][100/782]`, `[3, 2000]` and `[3]`, as PyTorch's examples and XGBoost begin a line. */
const COUNTERS = /^\[ {0,8}(\d{1,9})(?:\/\d{1,9})?(?:, {0,8}(\d{1,9}))?\](?=(\[)|\s)/;
/** `Loss after epoch 3: 0.31`, and the same with a remark in brackets, as in Keras's guides. */
const PLACED_BETWEEN =
  /(?: \([^()]{1,30}\))? (?:at|after|for|on) ((?:epoch|step|iteration|batch) \d{1,15}) ?(?=[:=])/i;
const COMPLAINT = /[a-z](?:Error|Exception|Warning): /;
const FILLERS = new Set(
  'a an and at by for from in is of on the to was with after info debug'.split(' ')
);
const SPLIT_KEYS = /^(?:phase|split|mode|stage)$/i;
const LONGEST_LINE = 8000;
const LONGEST_NAME = 60;
const MOST_WORDS = 3;

/** Read a line that has no control codes. `split` is what a heading above it named. */
export function readLine(whole: string, split: string | null = null): ILine {
  const text = withPlaceFirst(whole.slice(0, LONGEST_LINE));
  const line: ILine = { epoch: null, step: null, progress: null, bar: null, split, values: [] };
  if (COMPLAINT.test(text)) {
    return line;
  }
  const counters = COUNTERS.exec(text);
  const rest = readPairs(text, counters?.[0].length ?? 0, line);
  if (counters && line.values.length && line.epoch === null && line.step === null) {
    const [, first, second, isFollowed] = counters;
    line.epoch = second || isFollowed ? Number(first) : null;
    line.step = isFollowed ? null : Number(second ?? first);
  }
  const keras = KERAS_BAR.exec(text);
  const tqdm = keras ? null : TQDM_BAR.exec(text);
  const counted = keras ?? tqdm ?? (line.progress ? null : FRACTION.exec(rest));
  if (counted) {
    line.progress = { done: Number(counted[1] ?? counted[3]), total: Number(counted[2]) || null };
    line.bar = keras ? 'keras' : tqdm ? 'tqdm' : null;
  }
  return line;
}

function withPlaceFirst(text: string): string {
  const found = PLACED_BETWEEN.exec(text);
  return found ? `${found[1]}, ${text.replace(found[0], '')}` : text;
}

/** Fills in the line's names and values, and returns the text between them. */
function readPairs(text: string, start: number, line: ILine): string {
  let phrase: string[] = [];
  let [end, taken, rest] = [start, start, ''];
  let batch: number | null = null;
  WORD.lastIndex = start;
  for (let found; (found = WORD.exec(text));) {
    const word = found[0];
    const lower = word.toLowerCase();
    const gap = text.slice(end, found.index);
    const isText = /^["']? ?[:=] ?["']?$/.test(gap) && (gap.includes('=') || /["']$/.test(gap));
    const isName = word.length <= LONGEST_NAME && /^[\p{L}_]/u.test(word) && !FILLERS.has(lower);
    if (isSplit(lower) && (!isText || SPLIT_KEYS.test(phrase.at(-1) ?? ''))) {
      line.split = lower;
    }
    const before = gap === ' ' ? phrase.slice(1 - MOST_WORDS) : [];
    phrase = isName && !isText ? [...before, word] : [];
    end = VALUE.lastIndex = WORD.lastIndex;
    const match = phrase.length ? VALUE.exec(text) : null;
    if (!match) {
      continue;
    }
    const [, sign, opener, digits, total, percent] = match;
    const named = meaningOf(phrase.join(' '));
    const { role } = named;
    const value = toNumber(digits);
    if (role === 'epoch' || role === 'step' || role === 'batch') {
      if (percent?.endsWith('%') || !Number.isFinite(value) || value < 0) {
        continue;
      }
      if (role === 'epoch') {
        line.epoch ??= value;
      } else {
        batch ??= value;
        line.step ??= role === 'step' ? value : null;
        line.progress ??= Number(total) ? { done: value, total: Number(total) } : null;
      }
    } else if (role === 'metric' && (sign || meaningOf(word).isKnown || named.metric === 'lr')) {
      UNIT.lastIndex = VALUE.lastIndex;
      const isList = opener?.startsWith('[') && text[VALUE.lastIndex] !== ']';
      if (isList || UNIT.test(text) || (total && !(named.isKnown && Number(total)))) {
        continue;
      }
      const inherits = line.split && !named.split && named.metric !== 'lr';
      const name = [...(inherits ? [line.split] : []), ...phrase].join(' ');
      const isPercent = Boolean(percent) && (Boolean(total) || !percent.includes('('));
      line.values.push({
        name,
        meaning: meaningOf(name),
        value: total ? (value * (percent ? 100 : 1)) / Number(total) : value,
        isPercent
      });
    } else {
      continue;
    }
    rest += `${text.slice(taken, found.index)} `;
    taken = end = WORD.lastIndex = VALUE.lastIndex;
    phrase = [];
  }
  line.step ??= batch;
  return rest + text.slice(taken);
}

/** Python's spellings of a number, and commas between thousands. */
export function toNumber(text: string): number {
  return Number(text.replaceAll(',', '').replace(/inf(?:inity)?/i, 'Infinity'));
}
