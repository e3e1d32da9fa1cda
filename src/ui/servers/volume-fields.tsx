import React, { type ReactNode } from 'react';
import type { ServerVolume } from '../../contract/servers';
import { blankVolume, forClone } from '../../core/servers/draft';
import { volumeObstacle } from '../../core/servers/problems';
import { isCreated, volumesOf } from '../../core/servers/request';
import { LinkButton, TextField } from '../common/controls';
import { SelectField } from '../common/select-field';
import { useTrans } from '../common/view';
import { NewVolumeFields } from '../volumes/fields';
import type { IServerFieldsProps } from './fields';

export function VolumeFields(props: IServerFieldsProps) {
  const { request, choices, onChange } = props;
  const trans = useTrans();
  const { workspace, dataVolumes } = request;
  const blank = blankVolume(choices.options);
  const replace = (at: number, replacement: ServerVolume[]) =>
    onChange({ dataVolumes: dataVolumes.toSpliced(at, 1, ...replacement) });
  return (
    <>
      <Box
        title={trans.__('Workspace volume')}
        action={workspace ? trans.__('Remove') : trans.__('Add')}
        onAction={() =>
          onChange({ workspace: workspace ? null : (choices.draft.workspace ?? blank) })
        }
      >
        {workspace ? (
          <OneVolume
            {...props}
            at={0}
            volume={workspace}
            onReplace={volume => onChange({ workspace: volume })}
          />
        ) : (
          <span className="jp-slipway-Muted">
            {trans.__('Without one, the home folder is lost at each stop.')}
          </span>
        )}
      </Box>
      {dataVolumes.map((volume, at) => (
        <Box
          key={at}
          title={trans.__('Data volume %1', at + 1)}
          action={trans.__('Remove')}
          onAction={() => replace(at, [])}
        >
          <OneVolume
            {...props}
            at={at + (workspace ? 1 : 0)}
            volume={volume}
            onReplace={changed => replace(at, [changed])}
          />
        </Box>
      ))}
      <div>
        <LinkButton onClick={() => replace(dataVolumes.length, [blank])}>
          {trans.__('Add a data volume')}
        </LinkButton>
      </div>
    </>
  );
}

function Box(props: { title: string; action: string; onAction(): void; children: ReactNode }) {
  const { title, action, onAction, children } = props;
  return (
    <div className="jp-slipway-VolumeBox" role="group" aria-label={title}>
      <div className="jp-slipway-Field-label">
        <strong>{title}</strong>
        <LinkButton onClick={onAction}>{action}</LinkButton>
      </div>
      {children}
    </div>
  );
}

interface IOneVolumeProps extends IServerFieldsProps {
  /** Its place among all of the server's volumes. */
  at: number;
  volume: ServerVolume;
  onReplace(volume: ServerVolume): void;
}

function OneVolume({ request, choices, problems: all, at, volume, onReplace }: IOneVolumeProps) {
  const trans = useTrans();
  const problems = all.volumes.at(at) ?? {};
  const filled = volumesOf({ ...request, name: request.name || '…' })[at];
  const change = (changes: Partial<ServerVolume>) => onReplace({ ...volume, ...changes });
  const original = choices.volumes.find(({ name }) => name === volume.from);
  const free = choices.volumes.filter(one => !volumeObstacle(one));
  const mayMove = original && !original.isShareable && !volumeObstacle(original, request.cloneOf);
  const withheld = choices.volumes.length - free.length;
  const choose = (source: ServerVolume['source']) =>
    change(
      original && (source !== 'existing' || original.isShareable)
        ? forClone(original, source)
        : { source, name: '' }
    );
  const isEmptyInClone = original && volume.source === 'new';
  return (
    <div className="jp-slipway-Train-grid">
      <SelectField
        label={trans.__('Volume')}
        help={
          isEmptyInClone
            ? trans.__('It will not have the files of %1.', original.name)
            : volume.source === 'move'
              ? trans.__('Only one of the two servers can run at a time.')
              : undefined
        }
        problem={problems.source ?? (volume.source === 'move' ? problems.name : undefined)}
        value={volume.source}
        onChange={choose}
      >
        <option value="new">{trans.__('New')}</option>
        <option value="existing">{trans.__('Existing')}</option>
        {original?.isCopyable && (
          <option value="copy">{trans.__('A copy of %1', original.name)}</option>
        )}
        {(mayMove || volume.source === 'move') && (
          <option value="move">
            {trans.__('Stop %1, and take %2', request.cloneOf, volume.from)}
          </option>
        )}
      </SelectField>
      <TextField
        label={trans.__('Mounted at')}
        placeholder={filled.path}
        problem={problems.path}
        value={volume.path}
        onChange={path => change({ path: path.trim() })}
      />
      {isCreated(volume) && (
        <NewVolumeFields
          {...{ volume, problems }}
          storageClasses={choices.storageClasses}
          defaultName={filled.name}
          onChange={change}
        />
      )}
      {volume.source === 'existing' && (
        <div className="jp-mod-wide">
          <SelectField
            label={trans.__('Existing volume')}
            help={
              withheld
                ? trans._n(
                    '%1 volume is not offered, as it is in use and serves one node.',
                    '%1 volumes are not offered, as they are in use and serve one node.',
                    withheld
                  )
                : undefined
            }
            problem={volume.name ? problems.name : undefined}
            value={volume.name}
            onChange={name => change({ name })}
          >
            <option value="">{trans.__('Choose…')}</option>
            {free.map(({ name, size, accessModes }) => (
              <option
                key={name}
                value={name}
              >{`${name} (${[size, ...accessModes].join(', ')})`}</option>
            ))}
          </SelectField>
        </div>
      )}
    </div>
  );
}
