import type { Chart } from '../../contract/curves';

/** What a name in a log stands for. */
export interface IMeaning {
  /** `epoch`, `step` and `batch` say where training is; a `batch` yields to a `step`. */
  role: 'metric' | 'epoch' | 'step' | 'batch' | 'noise';
  /** The name without its split and its padding: `loss` for `Avg val_loss`. */
  metric: string;
  /** `train`, `val` and the like, where the name holds one. */
  split: string | null;
  /** It is a metric's usual name, and so needs no `=` or `:` before its value. */
  isKnown: boolean;
  goal: Chart['goal'];
}

const words = (text: string) => new Set(text.trim().split(/\s+/));

const TRAINING = words('train training trn');
const HELD_OUT = words('val valid validation validating eval evaluation test testing dev');
const PADDING = words('avg average mean running current set epoch step batch iter');
const LOW = words(`
  loss losses cost error err ppl perplexity mse rmse mae mape msle nll kl kld logloss mlogloss
  crossentropy wer cer bpc fid`);
const HIGH = words(`
  accuracy precision prec recall f1 auc auroc iou miou map dice bleu rouge r2 reward return score
  psnr ssim top1 top5`);
const NEUTRAL = words('lr norm entropy');
const NOISE = words(`
  time timestamp ts date created elapsed eta remaining duration runtime took latency timeout
  sec secs second seconds ms min mins minutes hours per speed throughput fps flos flops mfu
  rank world port pid id seed version python cuda gpu gpus cpu device node nodes workers
  size bytes kb mb gb mib gib mem memory shape len length num count params parameters samples
  line lineno code status progress epochs steps batches`);
const SYNONYMS = new Map([
  ['acc', 'accuracy'],
  ['learning rate', 'lr']
]);
const POSITIONS = new Map<string, IMeaning['role']>([
  ['epoch', 'epoch'],
  ['ep', 'epoch'],
  ['step', 'step'],
  ['iter', 'step'],
  ['iteration', 'step'],
  ['episode', 'step'],
  ['round', 'step'],
  ['batch', 'batch'],
  ['idx', 'batch']
]);
/** Before a position's name, these make it some other position than the present one. */
const ELSEWHERE = words('best max last total num n start end warmup per every save log');
const MOST_REMEMBERED = 2000;

const remembered = new Map<string, IMeaning>();

export function meaningOf(name: string): IMeaning {
  let meaning = remembered.get(name);
  if (!meaning) {
    if (remembered.size >= MOST_REMEMBERED) {
      remembered.clear();
    }
    remembered.set(name, (meaning = interpret(name)));
  }
  return meaning;
}

export function isSplit(word: string): boolean {
  return TRAINING.has(word) || HELD_OUT.has(word);
}

export function isHeldOut(split: string | null): boolean {
  return split !== null && HELD_OUT.has(split);
}

function interpret(name: string): IMeaning {
  const parts = name
    .replace(/(\p{Ll})(\p{Lu}\p{Ll})/gu, '$1 $2')
    .toLowerCase()
    .split(/[\s_/.@()%-]+/)
    .filter(Boolean);
  const split = parts.find(isSplit) ?? null;
  const own = parts
    .filter(part => !isSplit(part) && !PADDING.has(part))
    .map(part => SYNONYMS.get(part) ?? part);
  const metric = SYNONYMS.get(own.join(' ')) ?? own.join(' ');
  const has = (set: Set<string>) => own.some(part => set.has(part));
  const goal = has(LOW) ? 'low' : has(HIGH) ? 'high' : null;
  const isKnown = goal !== null || metric === 'lr' || has(NEUTRAL);
  const position = isKnown ? undefined : POSITIONS.get(parts.at(-1) ?? '');
  // `Train: 0.3, Val: 0.4` names only the splits.
  const isBare = !metric && split !== null;
  const isNoise = has(NOISE) && !(goal && isKnownName(own.at(-1)!));
  const role = position
    ? ELSEWHERE.has(parts.at(-2) ?? '') || own.at(-2) === 'time'
      ? 'noise'
      : position
    : isNoise || (!metric && !isBare)
      ? 'noise'
      : 'metric';
  return { role, metric: isBare ? 'value' : metric, split, isKnown, goal };
}

function isKnownName(part: string): boolean {
  return LOW.has(part) || HIGH.has(part);
}
