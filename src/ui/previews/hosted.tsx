import { MessageLoop } from '@lumino/messaging';
import { Widget } from '@lumino/widgets';
import React, { useEffect, useRef } from 'react';

/** A Lumino widget inside a React view. Another `create` makes another widget. */
export function Hosted({ create, className }: { create(): Widget; className: string }) {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const node = host.current!;
    let widget: Widget | undefined;
    // Lumino attaches only to the document, and a view may be drawn before it is put there.
    const sizing = new ResizeObserver(() => {
      if (widget) {
        MessageLoop.sendMessage(widget, Widget.ResizeMessage.UnknownSize);
      } else if (node.isConnected) {
        widget = create();
        Widget.attach(widget, node);
      }
    });
    sizing.observe(node);
    return () => {
      sizing.disconnect();
      if (widget?.isAttached && !widget.node.isConnected) {
        // React has removed the node already, and Lumino refuses to detach such a widget.
        MessageLoop.sendMessage(widget, Widget.Msg.BeforeDetach);
        MessageLoop.sendMessage(widget, Widget.Msg.AfterDetach);
      }
      widget?.dispose();
    };
  }, [create]);
  return <div ref={host} className={className} />;
}
