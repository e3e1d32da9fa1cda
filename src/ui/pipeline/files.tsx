import React, { type ReactNode } from 'react';
import type { Preview } from '../../contract/plan';
import { formatBytes } from '../../core/format';
import { AddField } from '../common/add-field';
import { Checkbox, Empty, Section } from '../common/controls';
import { useTrans } from '../common/view';

const MOST_HELD_SHOWN = 100;

interface IFilesProps {
  files: Preview['files'];
  include: string[];
  onChange(include: string[]): void;
  /** What else the summary is to say. */
  remarks?: string[];
  /** Names of files and folders that `children` show. */
  shownElsewhere?: string[];
  children?: ReactNode;
}

export function FilesSection(props: IFilesProps) {
  const { files, include, onChange, remarks = [], shownElsewhere = [], children } = props;
  const trans = useTrans();
  const reasons = { secret: trans.__('credentials'), ignored: trans.__('ignored') };
  const notes = new Map([
    ...files.held
      .slice(0, MOST_HELD_SHOWN)
      .map(({ name, reason }) => [name, reasons[reason]] as const),
    ...include.map(name => [name, trans.__('chosen')] as const)
  ]);
  const choose = (name: string, chosen: boolean) =>
    onChange([...include.filter(other => other !== name), ...(chosen ? [name] : [])]);
  const unlisted = files.count - files.largest.length;
  const bundled = trans._n('%1 file, %2', '%1 files, %2', files.count, formatBytes(files.bytes));
  return (
    <Section
      title={trans.__('Files')}
      summary={[...remarks, ...(files.count ? [bundled] : [])].join(', ') || trans.__('None')}
      open
    >
      {files.count === 0 && notes.size === 0 && !children && (
        <Empty>{trans.__('The notebook names no local module or data file.')}</Empty>
      )}
      {children}
      <ul className="jp-slipway-Files">
        {[...notes.keys()].sort().map(name => (
          <li key={`choice ${name}`}>
            <Checkbox
              label={<span>{name}</span>}
              title={name}
              checked={include.includes(name)}
              onChange={isOn => choose(name, isOn)}
            />
            <span className="jp-slipway-Muted">{notes.get(name)}</span>
          </li>
        ))}
        {files.largest
          .filter(({ name }) => !notes.has(name) && !shownElsewhere.includes(name))
          .map(({ name, size }) => (
            <li key={name}>
              <span title={name}>{name}</span>
              <span className="jp-slipway-Muted">{formatBytes(size)}</span>
            </li>
          ))}
        {unlisted > 0 && (
          <li className="jp-slipway-Muted">
            {trans._n('and %1 smaller file', 'and %1 smaller files', unlisted)}
          </li>
        )}
      </ul>
      <AddField label={trans.__('Another file or folder')} onAdd={name => choose(name, true)} />
    </Section>
  );
}
