import React, { type ReactNode, useEffect, useId, useState } from 'react';
import { keep, recallText } from './page-memory';
import { useHostId } from './view';

export interface ITab {
  key: string;
  label: string;
  content: ReactNode;
}

interface ITabBarProps {
  tabs: ITab[];
  chosen: string;
  onChoose(key: string): void;
}

/** The key of a page's chosen tab, which outlasts a reload. */
export function useTab(first: string): [string, (key: string) => void] {
  const page = useHostId();
  const [tab, setTab] = useState(() => recallText(page, 'tab') ?? first);
  useEffect(() => keep(page, { tab }), [page, tab]);
  return [tab, setTab];
}

/** The first tab scrolls by itself, and stands in for a chosen one that is not there at present. */
export function TabBar({ tabs, chosen, onChoose: choose }: ITabBarProps) {
  const id = useId();
  const current = Math.max(
    0,
    tabs.findIndex(({ key }) => key === chosen)
  );
  const step = ({ key, currentTarget }: React.KeyboardEvent) => {
    const by = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[key];
    if (by) {
      const next = (current + by) % tabs.length;
      choose(tabs[next].key);
      (currentTarget.children[next] as HTMLElement).focus();
    }
  };
  return (
    <>
      <div className="jp-slipway-Tabs" role="tablist" onKeyDown={step}>
        {tabs.map(({ key, label }, index) => (
          <button
            key={key}
            id={`${id}-${index}`}
            type="button"
            role="tab"
            aria-selected={index === current}
            tabIndex={index === current ? 0 : -1}
            onClick={() => choose(key)}
          >
            {label}
          </button>
        ))}
      </div>
      <div
        className="jp-slipway-TabPanel"
        role="tabpanel"
        aria-labelledby={`${id}-${current}`}
        tabIndex={current ? 0 : undefined}
      >
        {tabs[current].content}
      </div>
    </>
  );
}
