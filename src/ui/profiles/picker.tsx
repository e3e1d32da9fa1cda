import React from 'react';
import type { Compute } from '../../contract/notebook';
import { ListedProfile } from '../../contract/profiles';
import { layCompute } from '../../core/plan/layers';
import { findProfile, withProfile } from '../../core/profiles/profile';
import { LinkButton } from '../common/controls';
import { SelectField } from '../common/select-field';
import { useTrans, useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { profileSize, sourceLabel } from './labels';
import type { IProfiles } from './model';

type Choice = Pick<Compute, 'profile'> & Partial<Pick<Compute, 'cpu' | 'memory' | 'gpus'>>;

interface IProfilePickerProps {
  profiles: IProfiles;
  value: string;
  /** The profile that holds while none is chosen here. */
  inherited?: string;
  /** There is room for the size in the list itself. */
  isWide?: boolean;
  /** It is for a step that runs on this machine. */
  isLocal: boolean;
  /** What else is wrong with a profile that is known. */
  problem?: string;
  onChange(changes: Choice): void;
}

/** Choosing a profile empties the sizes beside it, which would otherwise hide its own. */
export function ProfilePicker(props: IProfilePickerProps) {
  const { profiles, value, inherited, isWide, isLocal, onChange } = props;
  const { lab } = useWorkbench();
  const trans = useTrans();
  const { list, problem } = profiles;
  const all = list?.profiles ?? [];
  const name = value || inherited;
  const chosen = name ? findProfile(all, name) : undefined;
  const isUnknown = Boolean(name && list && !chosen);
  const trouble = problem ?? list?.teamProblem?.message;
  const help = () => {
    if (!list) {
      return trans.__('Reading the profiles…');
    }
    if (isUnknown) {
      return trans.__('It is not in your settings, so this machine runs without it.');
    }
    return [
      chosen && (isWide && value ? chosen.description : profileSize(trans, chosen)),
      trouble && trans.__('Some profiles cannot be read. %1', trouble)
    ]
      .filter(Boolean)
      .join('. ');
  };
  return (
    <div className="jp-slipway-ProfilePicker">
      <SelectField
        label={trans.__('Profile')}
        help={help()}
        problem={
          (!list && problem) ||
          (isUnknown && !isLocal
            ? (trouble ?? trans.__('There is no profile %1; choose another.', name))
            : chosen && props.problem)
        }
        value={value && (chosen?.name ?? value)}
        onChange={profile =>
          onChange({ profile, ...(profile && { cpu: '', memory: '', gpus: '' }) })
        }
      >
        <option value="">
          {inherited ? trans.__('As the notebook (%1)', inherited) : trans.__('None')}
        </option>
        {value && !chosen && <option value={value}>{value}</option>}
        {ListedProfile.shape.source.options.map(source => {
          const group = all.filter(profile => profile.source === source);
          return (
            group.length > 0 && (
              <optgroup key={source} label={sourceLabel(trans, source)}>
                {group.map(profile => (
                  <option key={profile.name} value={profile.name}>
                    {`${profile.title || profile.name} (${profileSize(trans, profile)})`}
                  </option>
                ))}
              </optgroup>
            )
          );
        })}
      </SelectField>
      <LinkButton onClick={() => lab.app.commands.execute(CommandIDs.showProfiles)}>
        {trans.__('Manage')}
      </LinkButton>
    </div>
  );
}

/** What the layers come to, as far as the profiles are known here. */
export function effectiveCompute({ list }: IProfiles, ...layers: Compute[]): Compute {
  const laid = layers.reduce(layCompute);
  const profile = laid.profile && findProfile(list?.profiles ?? [], laid.profile);
  return profile ? withProfile(laid, profile) : laid;
}
