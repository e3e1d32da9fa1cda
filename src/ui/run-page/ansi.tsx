import Anser from 'anser';
import React, { type CSSProperties, type ReactNode } from 'react';

const NAMED_COLOUR = /^ansi-(bright-)?(black|red|green|yellow|blue|magenta|cyan|white)$/;

/** Text in its ANSI colours, with `find` marked. It needs JupyterLab's `.jp-RenderedText pre` around it. */
export function Ansi({ text, find = '' }: { text: string; find?: string }) {
  const options = { json: true, remove_empty: true } as const;
  const exact = Anser.ansiToJson(text, options);
  const parts = Anser.ansiToJson(text, { ...options, use_classes: true });
  const found = matchesIn(parts.map(part => part.content).join(''), find);
  let start = 0;
  return (
    <>
      {parts.map((part, index) => {
        const classes = part.decorations.map(decoration => `ansi-${decoration}`);
        const style: CSSProperties = {};
        for (const [layer, property] of [
          ['fg', 'color'],
          ['bg', 'backgroundColor']
        ] as const) {
          // The sixteen named colours are JupyterLab's.
          const [, bright, name] = NAMED_COLOUR.exec(part[layer] ?? '') ?? [];
          if (name) {
            classes.push(`ansi-${name}${bright ? '-intense' : ''}-${layer}`);
          } else if (exact[index][layer]) {
            style[property] = `rgb(${exact[index][layer]})`;
          }
        }
        if (part.fg && !part.bg) {
          classes.push('jp-slipway-Tinted');
        }
        start += part.content.length;
        return (
          <span key={index} className={classes.join(' ')} style={style}>
            {marked(part.content, start - part.content.length, found, find.length)}
          </span>
        );
      })}
    </>
  );
}

function matchesIn(text: string, find: string): number[] {
  const starts: number[] = [];
  const [haystack, needle] = [text.toLowerCase(), find.toLowerCase()];
  for (
    let at = needle ? haystack.indexOf(needle) : -1;
    at !== -1;
    at = haystack.indexOf(needle, at + needle.length)
  ) {
    starts.push(at);
  }
  return starts;
}

/** A match may run across colours, so each part marks its own share. */
function marked(content: string, offset: number, starts: number[], length: number): ReactNode[] {
  const nodes: ReactNode[] = [];
  let done = 0;
  for (const start of starts.filter(at => at + length > offset && at < offset + content.length)) {
    const [from, to] = [Math.max(start - offset, 0), start + length - offset];
    nodes.push(content.slice(done, from), <mark key={start}>{content.slice(from, to)}</mark>);
    done = to;
  }
  return [...nodes, content.slice(done)];
}
