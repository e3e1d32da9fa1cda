import React, { type ReactNode } from 'react';
import type { Profile } from '../../contract/profiles';
import { formatCost, formatMemory } from '../../core/profiles/describe';
import { HeadedTable } from '../common/headed-table';
import { useTrans } from '../common/view';

interface IProfileTableProps<P> {
  label: string;
  profiles: P[];
  lastHeading: string;
  last(profile: P): ReactNode;
}

export function ProfileTable<P extends Profile>(props: IProfileTableProps<P>) {
  const trans = useTrans();
  const range = (request: string, limit: string) =>
    !request || request === limit
      ? limit
      : limit
        ? trans.__('%1 to %2', request, limit)
        : trans.__('%1 or more', request);
  const details = ({ description, image, gpuResource, nodeSelector, ...profile }: Profile) =>
    [
      description,
      image,
      gpuResource,
      ...Object.entries({ ...nodeSelector, ...profile.resources }).map(pair => pair.join('=')),
      Object.keys(profile.affinity).length > 0 && trans.__('has an affinity'),
      ...profile.tolerations.map(({ key }) => trans.__('tolerates %1', key || '*'))
    ]
      .filter(Boolean)
      .join(' · ');
  const headings = [
    ...[trans.__('Profile'), trans.__('CPU'), trans.__('Memory'), trans.__('GPUs')],
    ...[trans.__('Hourly price'), props.lastHeading]
  ];
  return (
    <div className="jp-slipway-ProfileTable" tabIndex={0}>
      <HeadedTable label={props.label} heads={headings}>
        {props.profiles.map(profile => (
          <tr key={profile.name}>
            <td className="jp-mod-wide">
              {profile.title} <code>{profile.name}</code>
              <div className="jp-slipway-Muted">{details(profile)}</div>
            </td>
            <td>{range(profile.cpu, profile.cpuLimit)}</td>
            <td>{range(formatMemory(profile.memory), formatMemory(profile.memoryLimit))}</td>
            <td>{profile.gpus}</td>
            <td>{profile.price !== undefined && formatCost(profile.price)}</td>
            <td>{props.last(profile)}</td>
          </tr>
        ))}
      </HeadedTable>
    </div>
  );
}
