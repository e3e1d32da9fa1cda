import {
  Composer,
  type CST,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  Parser
} from 'yaml';
import { LIMITS, pastLimit } from '../../contract/limits';
import { tooDeep } from './json';

const SMALLER = 'keep only the part that Slipway needs';
const FEWER = 'use fewer aliases';

/**
 * The documents of a text, as plain JSON. Past a limit it throws a `SlipwayError` that begins with
 * `subject`; for a fault of syntax, an `Error` with the cause and its place.
 */
export function parseYaml(written: string, subject: string): unknown[] {
  checkLength(written, subject);
  const text = written.replace(/\r\n?/g, '\n');
  const lines = new LineCounter();
  // The library's own check of keys, and its excerpts for errors, take quadratic time.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'error' });
  let fault: Error | undefined;
  const stop = (message: string, offset: number) => {
    const { line, col } = lines.linePos(offset);
    throw (fault ??= new Error(`${message} at line ${line}, column ${col}`));
  };
  // It has no option to stop at the first error, and would make one for each word of a stray text.
  Object.assign(composer, {
    onError: (at: number | number[] | CST.Token, _: string, message: string, isWarning = false) =>
      isWarning ||
      stop(message, typeof at === 'number' ? at : Array.isArray(at) ? at[0] : at.offset)
  });
  const expansion = new Expansion(subject);
  return Array.from(
    composer.compose(tokensOf(text, subject, lines), true, text.length),
    document => {
      document.errors.forEach(({ message, pos }) => stop(message, pos[0]));
      expansion.add(document.contents, 0);
      return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: -1 }) ?? null));
    }
  );
}

export function checkLength(text: string, subject: string): void {
  if (text.length > LIMITS.yamlCharacters) {
    throw pastLimit(subject, LIMITS.yamlCharacters, 'characters', SMALLER);
  }
}

function* tokensOf(text: string, subject: string, lines: LineCounter): Iterable<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') {
        return yield* parser.end();
      }
    }
    // Besides the collections, it holds the document and a scalar.
    if (parser.stack.length > LIMITS.nesting + 2) {
      throw tooDeep(subject);
    }
    count += Number(lexeme > ' ');
    if (count > LIMITS.yamlTokens) {
      throw pastLimit(subject, LIMITS.yamlTokens, 'words and signs', SMALLER);
    }
  }
  yield* parser.end();
}

interface IExtent {
  values: number;
  characters: number;
  height: number;
}

/** Measures what aliases would become. The library's own count passes over those in merges. */
class Expansion {
  private readonly anchors = new Map<string, IExtent>();
  private values = 0;
  private characters = 0;
  private aliases = 0;

  constructor(private readonly subject: string) {}

  /** Returns how many levels the node has. */
  add(node: unknown, depth: number): number {
    if (isPair(node)) {
      return Math.max(this.add(node.key, depth), this.add(node.value, depth));
    }
    if (isAlias(node)) {
      this.aliases += 1;
      return this.count(this.anchors.get(node.source), depth);
    }
    const { values, characters } = this;
    // Until it is complete: an alias inside its own anchor has no end.
    const extent = { values: 0, characters: 0, height: Infinity };
    if (isNode(node) && node.anchor) {
      this.anchors.set(node.anchor, extent);
    }
    const height = isCollection(node)
      ? (node.items as unknown[]).reduce<number>(
          (most, item) => Math.max(most, 1 + this.add(item, depth + 1)),
          1
        )
      : 0;
    this.count(
      { values: 1, characters: isScalar(node) ? (node.source?.length ?? 0) : 0, height },
      depth
    );
    Object.assign(extent, {
      values: this.values - values,
      characters: this.characters - characters,
      height
    });
    return height;
  }

  private count(
    { values = 0, characters = 0, height = 0 }: Partial<IExtent> = {},
    depth: number
  ): number {
    const { subject } = this;
    this.values += values;
    this.characters += characters;
    if (height === Infinity) {
      throw new Error('An alias stands inside its own anchor');
    }
    if (depth + height > LIMITS.nesting) {
      throw tooDeep(subject);
    }
    if (this.aliases > LIMITS.yamlAliases) {
      throw pastLimit(subject, LIMITS.yamlAliases, 'aliases', FEWER);
    }
    if (this.values > LIMITS.jsonValues) {
      throw pastLimit(subject, LIMITS.jsonValues, 'values with its aliases written out', FEWER);
    }
    if (this.characters > LIMITS.yamlCharacters) {
      throw pastLimit(
        subject,
        LIMITS.yamlCharacters,
        'characters with its aliases written out',
        FEWER
      );
    }
    return height;
  }
}
