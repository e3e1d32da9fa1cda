import { escapePattern } from '../text/pattern';

/** What follows a label's name in a selector, such as `="team"`. */
export type Match = `=${string}`;

export interface IPods {
  namespace: Match;
  pod?: Match;
}

/** JSON's escapes are a subset of PromQL's. */
export function equalTo(text: string): Match {
  return `=${JSON.stringify(text)}`;
}

export function oneOf(texts: string[]): Match {
  return `=~${JSON.stringify(texts.map(escapePattern).join('|'))}`;
}

export function duration(milliseconds: number): string {
  return `${Math.round(milliseconds / 1000)}s`;
}

/** Give the label `to` the value of `from`, where there is one. */
export function relabelled(query: string, from: string, to: string): string {
  return `label_replace(${query}, "${to}", "$1", "${from}", "(.+)")`;
}
