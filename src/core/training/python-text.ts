/** Each alternative matches however its text ends, so that no part is read twice. */
const TOKEN =
  /^[ \t]*(?:\w+[ \t]*=[ \t]*)?[!%](?:\\\n|.)*|#.*|("""|''')[^]*?(?:\1|(?![^]))|"[^"\\\n]*(?:\\[^][^"\\\n]*)*"?|'[^'\\\n]*(?:\\[^][^'\\\n]*)*'?/gm;
const SHELL_CELL = /^\s*%%(bash|sh|script|system|sx)\b/;
const RUNS_PROGRAMS = /\b(subprocess|os\.(system|popen|exec\w+)|get_ipython)\b/;
const IMPORT = /(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*|[^;\n]*)/gm;

/** A cell, a module or a shell script, taken apart so that prose is not mistaken for code. */
export class PythonText {
  /** Without comments. A string stays only if it is one word, such as a name or an address. */
  readonly code: string;
  /** What it may hand to a shell. */
  readonly commands: string[] = [];

  constructor(source: string, isShell = SHELL_CELL.test(source)) {
    const text = source.replace(/\r\n?/g, '\n');
    if (isShell) {
      this.code = '';
      this.commands = text.split('\n').filter(line => !/^\s*(#|echo\b)/.test(line));
      return;
    }
    const strings: string[] = [];
    this.code = text.replace(TOKEN, token => {
      if (token.startsWith('#')) {
        return '';
      }
      if (!/^["']/.test(token)) {
        this.commands.push(token.replace(/^[^!%]*[!%]+/, ''));
        return /^\s*%%?time/.test(token) ? token : '';
      }
      const content = token.replace(/^["']{1,3}|["']{1,3}$/g, '');
      strings.push(content);
      return /\s/.test(content) ? '""' : `"${content}"`;
    });
    if (RUNS_PROGRAMS.test(this.code)) {
      this.commands = this.commands.concat(strings);
    }
  }

  /** Dotted names. `from a import b` gives both `a` and `a.b`. */
  imports(): string[] {
    return [...this.code.matchAll(IMPORT)].flatMap(([, from, list]) => {
      const names = list.split(',').flatMap(part => /[\w.]+/.exec(part)?.[0] ?? []);
      return from ? [from, ...names.map(name => `${from}.${name}`)] : names;
    });
  }
}

/** The top-level functions and classes of a source, each with its name. */
export function definitionsIn(source: string): [string, PythonText][] {
  // A string's lines may begin at the margin without ending the function that holds it.
  const text = source.replace(TOKEN, token => token.replaceAll('\n', '\n '));
  return text.split(/\n(?=[\w@!%])/).flatMap(block => {
    const name = /^(?:async[ \t]+)?(?:def|class)[ \t]+(\w+)/.exec(block)?.[1];
    return name ? [[name, new PythonText(block)]] : [];
  });
}
