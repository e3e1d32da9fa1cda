import React, { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Managed, ManagedKind, Rights } from '../../contract/managed';
import { Button, Empty, LinkButton, Section } from '../common/controls';
import { Mark } from '../common/mark';
import { usePart } from '../common/model';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { type ReadList, useManagedList } from './hooks';
import { PHASE_MARKS, phaseLabel } from './labels';

const PAGE = 20;
const SETTLE_MS = 1500;

interface IRowLook {
  /** In place of the phase's own label. */
  state?: string;
  /** It deserves a look, whatever its phase. */
  isFlagged?: boolean;
  /** The first follows the state on its line; each other has a line. */
  facts: (string | false | null | undefined)[];
  /** Links below them. */
  actions?: ReactNode;
}

interface IGroupProps<Item> {
  kind: ManagedKind;
  title: string;
  read: ReadList<Item>;
  empty: string;
  /** The command that opens an item's page, given its name. */
  open: string;
  /** `refused` stands in for the button where the account may not. */
  create?: { label: string; command: string; refused: string };
  look(item: Item, may: Rights): IRowLook;
  /** Below the list. */
  children?: ReactNode;
}

/** A folded part of the Workspace section. A command can unfold it. */
export function useUnfolded(id: string) {
  const { workspace } = useWorkbench();
  const open = usePart(workspace, state => state.open.includes(id));
  const shown = usePart(workspace, state => (state.shown?.id === id ? state.shown : null));
  const anchor = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const node = anchor.current;
    if (!shown || !node) {
      return;
    }
    node.querySelector('summary')?.focus({ preventScroll: true });
    // It grows as its list arrives, and so do the sections above it.
    const observer = new ResizeObserver(() => node.scrollIntoView({ block: 'nearest' }));
    [node, ...(node.closest('.jp-slipway-Sidebar')?.children ?? [])].forEach(one =>
      observer.observe(one)
    );
    const timer = setTimeout(() => observer.disconnect(), SETTLE_MS);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [shown]);
  return { open, anchor, onToggle: (isOpen: boolean) => workspace.toggle(id, isOpen) };
}

/** One kind's list. It is watched only while it is unfolded. */
export function ManagedGroup<Item extends Managed>(props: IGroupProps<Item>) {
  const { kind, title, read, empty, create } = props;
  const { app, trans } = useWorkbench().lab;
  const { open, anchor, onToggle } = useUnfolded(kind);
  const [limit, setLimit] = useState(PAGE);
  const { value, problem } = useManagedList(kind, read, open);
  const { missing, staleSince } = value ?? {};
  const isLacking = missing && missing.why !== 'unreachable';
  const isStale = Boolean(staleSince || (value && problem));
  return (
    <div ref={anchor} data-managed={kind}>
      <Section
        id={kind}
        title={title}
        summary={value?.items.length ? String(value.items.length) : ''}
        {...{ open, onToggle }}
      >
        {isLacking ? (
          <Empty>{missing.message}</Empty>
        ) : (
          <Trouble message={problem?.message ?? missing?.message} stale={isStale} />
        )}
        {!value && !problem && <Empty>{trans.__('Loading…')}</Empty>}
        {value?.items.length === 0 && !missing && <Empty>{empty}</Empty>}
        {value && value.items.length > 0 && (
          <ul className="jp-slipway-Runs">
            {value.items.slice(0, limit).map(item => (
              <ManagedRow
                key={item.name}
                item={item}
                look={props.look(item, value.may)}
                isStale={isStale}
                onOpen={() => app.commands.execute(props.open, { name: item.name })}
              />
            ))}
          </ul>
        )}
        {value && value.items.length > limit && (
          <LinkButton onClick={() => setLimit(limit + PAGE)}>{trans.__('Show more')}</LinkButton>
        )}
        {create && value && !missing && (
          <div>
            {value.may.create ? (
              <Button onClick={() => app.commands.execute(create.command)}>{create.label}</Button>
            ) : (
              <span className="jp-slipway-Muted">{create.refused}</span>
            )}
          </div>
        )}
        {props.children}
      </Section>
    </div>
  );
}

interface IRowProps {
  item: Managed;
  look: IRowLook;
  isStale: boolean;
  onOpen(): void;
}

export function ManagedRow({ item: { name, phase, reason }, look, isStale, onOpen }: IRowProps) {
  const { trans } = useWorkbench().lab;
  const state = look.state ?? phaseLabel(trans, phase);
  const [first, ...others] = look.facts;
  const lead = [isStale ? trans.__('%1 (stale)', state) : state, first].filter(Boolean).join(' · ');
  return (
    <li className="jp-slipway-ManagedRow" data-name={name} data-phase={phase}>
      <button
        type="button"
        className="jp-slipway-RunRow-open"
        title={reason ?? name}
        onClick={onOpen}
      >
        <Mark kind={isStale || look.isFlagged ? 'warning' : PHASE_MARKS[phase]} />
        <span className="jp-slipway-RunRow-name">{name}</span>
        {[lead, ...others, reason].filter(Boolean).map((text, index) => (
          <span key={index} className="jp-slipway-RunRow-facts jp-slipway-Muted">
            {text}
          </span>
        ))}
      </button>
      <div className="jp-slipway-ManagedRow-actions">{look.actions}</div>
    </li>
  );
}
