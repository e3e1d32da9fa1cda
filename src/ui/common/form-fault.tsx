import React, { useLayoutEffect, useRef, useState } from 'react';
import { useTrans } from './view';

const MARKED = '.jp-slipway-Problem, .jp-slipway-Notice[data-kind="error"]';

/** Why a form cannot be sent. If a field or a notice in sight says that already, it points there. */
export function FormFault({ message }: { message: string }) {
  const trans = useTrans();
  const self = useRef<HTMLSpanElement>(null);
  const [isSaid, setSaid] = useState(false);
  useLayoutEffect(() => {
    const node = self.current!;
    const form = node.closest('.jp-slipway-View')!;
    const says = (other: Element) =>
      other.textContent === message &&
      !other.contains(node) &&
      !other.closest('details:not([open])');
    const look = () => setSaid([...form.querySelectorAll(MARKED)].some(says));
    // A section folds, and a check answers, without this being drawn again.
    const observer = new MutationObserver(look);
    observer.observe(form, {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: ['open']
    });
    look();
    return () => observer.disconnect();
  }, [message]);
  return <span ref={self}>{isSaid ? trans.__('Correct what is marked.') : message}</span>;
}
