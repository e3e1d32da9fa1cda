import type { IRenderMimeRegistry } from '@jupyterlab/rendermime';

const FETCHING = ['src', 'srcset', 'poster', 'background'];
const EMBEDDED = /^(data:image\/|attachment:)/i;
const OUTWARD = /^(https?:\/\/|mailto:)/i;

/**
 * JupyterLab's sanitizer stops scripts. It still lets a page fetch pictures, from this server too
 * and with the user's cookies, and lets a button run a command.
 */
function disarmed(html: string): string {
  const template = document.createElement('template');
  template.innerHTML = html;
  for (const element of template.content.querySelectorAll('*')) {
    for (const { name, value } of [...element.attributes]) {
      if (
        (FETCHING.includes(name) && !(name === 'src' && EMBEDDED.test(value))) ||
        (name === 'href' && !OUTWARD.test(value)) ||
        (name === 'style' && /url\(|image|\\|position/i.test(value)) ||
        name.startsWith('data-')
      ) {
        element.removeAttribute(name);
      }
    }
  }
  return template.innerHTML;
}

/** JupyterLab's renderers, for a document that anyone may have written. */
export function untrusting(rendermime: IRenderMimeRegistry): IRenderMimeRegistry {
  const { sanitizer, markdownParser } = rendermime;
  return rendermime.clone({
    sanitizer: { sanitize: (dirty, options) => disarmed(sanitizer.sanitize(dirty, options)) },
    markdownParser: markdownParser
      ? {
          // Mermaid lays a diagram out in the page, and so fetches the pictures that it names.
          render: source =>
            markdownParser.render(source.replace(/((?:```|~~~)\s*)mermaid/g, '$1text'))
        }
      : undefined
  });
}
