import React, { useMemo, useState } from 'react';
import { Checkbox } from '../common/controls';
import { useTrans } from '../common/view';

const POLICY = [
  "default-src 'none'",
  "script-src 'unsafe-inline' 'unsafe-eval' data: blob:",
  "style-src 'unsafe-inline' data:",
  'img-src data: blob:',
  'font-src data:',
  'media-src data: blob:',
  "form-action 'none'"
].join('; ');

/**
 * A page's own policy does not stop it from going to another address; that of the page around it
 * does. So it sits in a second frame, which inherits the policy and the sandbox.
 */
function framed(html: string, title: string): string {
  const frame = document.createElement('iframe');
  frame.title = title;
  // Without this base, a link to one of its own headings would lead away.
  frame.srcdoc = `<base href="about:srcdoc">${html}`;
  frame.style.cssText = 'position:fixed;inset:0;width:100%;height:100%;border:0';
  return `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">${frame.outerHTML}`;
}

export function HtmlView({ text, name }: { text: string; name: string }) {
  const trans = useTrans();
  const [runsScripts, setRunsScripts] = useState(false);
  const page = useMemo(() => framed(text, name), [text, name]);
  return (
    <>
      <div className="jp-slipway-Preview-bar">
        <span>{trans.__('In a sandbox: it loads nothing from this server or the network.')}</span>
        {/<script/i.test(text) && (
          <Checkbox
            label={trans.__('Run its scripts')}
            checked={runsScripts}
            onChange={setRunsScripts}
          />
        )}
      </div>
      <iframe
        key={String(runsScripts)}
        className="jp-slipway-Preview-page"
        title={name}
        sandbox={runsScripts ? 'allow-scripts' : ''}
        referrerPolicy="no-referrer"
        srcDoc={page}
      />
    </>
  );
}
