import React from 'react';
import { AccessMode, type NewVolume } from '../../contract/volumes';
import type { VolumeProblems } from '../../core/volumes/claim';
import { TextField } from '../common/controls';
import { SelectField } from '../common/select-field';
import { useTrans } from '../common/view';
import { accessLabel } from './labels';

interface INewVolumeFieldsProps {
  volume: NewVolume;
  problems: VolumeProblems;
  storageClasses: string[];
  /** What an empty name stands for. */
  defaultName?: string;
  onChange(changes: Partial<NewVolume>): void;
}

export function NewVolumeFields(props: INewVolumeFieldsProps) {
  const { volume, problems, storageClasses, defaultName, onChange } = props;
  const trans = useTrans();
  return (
    <>
      <TextField
        label={trans.__('Volume name')}
        placeholder={defaultName}
        value={volume.name}
        problem={problems.name}
        onChange={name => onChange({ name: name.trim() })}
      />
      <TextField
        label={trans.__('Size')}
        value={volume.size}
        problem={problems.size}
        onChange={size => onChange({ size: size.trim() })}
      />
      <SelectField
        label={trans.__('Access')}
        help={
          volume.accessMode === 'ReadWriteOnce'
            ? undefined
            : trans.__('Only some storage classes offer it.')
        }
        value={volume.accessMode}
        onChange={accessMode => onChange({ accessMode })}
      >
        {AccessMode.options.map(mode => (
          <option key={mode} value={mode}>
            {accessLabel(trans, mode)}
          </option>
        ))}
      </SelectField>
      <TextField
        label={trans.__('Storage class')}
        placeholder={trans.__("The cluster's default")}
        suggestions={storageClasses}
        value={volume.storageClass}
        problem={problems.storageClass}
        onChange={storageClass => onChange({ storageClass: storageClass.trim() })}
      />
    </>
  );
}
