import React, { useState } from 'react';
import { type ServerChoices, type ServerRequest, ServerType } from '../../contract/servers';
import { findProfile } from '../../core/profiles/profile';
import { DEFAULT_GPU_RESOURCE } from '../../core/kubernetes/step-pod';
import type { IServerProblems } from '../../core/servers/problems';
import { typeOfImage } from '../../core/servers/types';
import { Checkbox, Section, TextField } from '../common/controls';
import { SelectField } from '../common/select-field';
import { useTrans } from '../common/view';
import type { IProfiles } from '../profiles/model';
import { ProfilePicker } from '../profiles/picker';
import { typeLabel } from './labels';
import { VolumeFields } from './volume-fields';

const CUSTOM = '';

export interface IServerFieldsProps {
  request: ServerRequest;
  choices: ServerChoices;
  problems: IServerProblems;
  onChange(changes: Partial<ServerRequest>): void;
}

export function ServerFields({ profiles, ...props }: IServerFieldsProps & { profiles: IProfiles }) {
  const { request, problems, onChange } = props;
  const trans = useTrans();
  return (
    <>
      <TextField
        label={trans.__('Name')}
        help={trans.__('Lower-case letters, digits and hyphens')}
        problem={request.name ? problems.fields.name : undefined}
        value={request.name}
        onChange={name => onChange({ name: name.trim() })}
      />
      <ImageFields {...props} />
      <SizeFields {...props} profiles={profiles} />
      <VolumeFields {...props} />
      <MoreFields {...props} />
    </>
  );
}

function ImageFields({ request, choices, problems, onChange }: IServerFieldsProps) {
  const trans = useTrans();
  const { options, draft } = choices;
  const isListed = (image: string) => options.images.some(one => one.image === image);
  const original = draft.image && !isListed(draft.image) ? [{ ...draft, title: '' }] : [];
  const images = [...original, ...options.images];
  const [isCustom, setCustom] = useState(
    images.length === 0 || (request.image !== draft.image && !isListed(request.image))
  );
  return (
    <>
      {images.length > 0 && (
        <SelectField
          label={trans.__('Image')}
          problem={isCustom ? undefined : problems.fields.image}
          value={isCustom ? CUSTOM : request.image}
          onChange={chosen => {
            const { image, type } = images.find(one => one.image === chosen) ?? request;
            setCustom(chosen === CUSTOM);
            onChange({ image, type });
          }}
        >
          {ServerType.options.map(type => {
            const group = images.filter(one => one.type === type);
            return (
              group.length > 0 && (
                <optgroup key={type} label={typeLabel(trans, type)}>
                  {group.map(({ image, title }) => (
                    <option key={image} value={image}>
                      {title || image}
                    </option>
                  ))}
                </optgroup>
              )
            );
          })}
          {options.customImage && <option value={CUSTOM}>{trans.__('Custom…')}</option>}
        </SelectField>
      )}
      {isCustom && (
        <div className="jp-slipway-Pair">
          <TextField
            label={trans.__('Custom image')}
            problem={request.image || request.name ? problems.fields.image : undefined}
            value={request.image}
            onChange={image => onChange({ image: image.trim(), type: typeOfImage(image) })}
          />
          <SelectField
            label={trans.__('It runs')}
            value={request.type}
            onChange={type => onChange({ type })}
          >
            {ServerType.options.map(type => (
              <option key={type} value={type}>
                {typeLabel(trans, type)}
              </option>
            ))}
          </SelectField>
        </div>
      )}
    </>
  );
}

function SizeFields(props: IServerFieldsProps & { profiles: IProfiles }) {
  const { request, choices, problems, profiles, onChange } = props;
  const trans = useTrans();
  const { options } = choices;
  const field = (name: 'cpu' | 'cpuLimit' | 'memory' | 'memoryLimit' | 'gpus', label: string) => {
    const { max } = options[name.replace('Limit', '') as 'cpu' | 'memory' | 'gpus'];
    const limit = `${name}Limit` as 'cpuLimit';
    return (
      <TextField
        label={label}
        hint={max && trans.__('at most %1', max)}
        placeholder={name.endsWith('Limit') ? trans.__('None') : undefined}
        problem={problems.fields[name]}
        value={request[name]}
        onChange={typed =>
          onChange({
            [name]: typed.trim(),
            // A limit that equals its request follows it.
            ...(request[limit] === request[name] && { [limit]: typed.trim() })
          })
        }
      />
    );
  };
  const vendors = options.gpuVendors;
  return (
    <>
      <ProfilePicker
        isWide
        isLocal={false}
        profiles={profiles}
        value={request.profile}
        problem={problems.fields.profile}
        onChange={({ profile = '' }) => {
          const { gpus, gpuResource } = findProfile(profiles.list?.profiles ?? [], profile) ?? {};
          const gpuVendor = Number(gpus) ? gpuResource || DEFAULT_GPU_RESOURCE : request.gpuVendor;
          onChange({ profile, ...(profile && { gpus: gpus || '0', gpuVendor }) });
        }}
      />

      <div className="jp-slipway-Train-grid">
        {!request.profile && (
          <>
            {field('cpu', trans.__('CPU'))}
            {field('cpuLimit', trans.__('CPU limit'))}
            {field('memory', trans.__('Memory'))}
            {field('memoryLimit', trans.__('Memory limit'))}
          </>
        )}
        {field('gpus', trans.__('GPUs'))}
        <SelectField
          label={trans.__('GPU vendor')}
          problem={problems.fields.gpuVendor}
          disabled={!Number(request.gpus)}
          value={request.gpuVendor}
          onChange={gpuVendor => onChange({ gpuVendor })}
        >
          <option value="">{trans.__('None')}</option>
          {request.gpuVendor && !vendors.some(({ resource }) => resource === request.gpuVendor) && (
            <option>{request.gpuVendor}</option>
          )}
          {vendors.map(({ resource, title }) => (
            <option key={resource} value={resource}>
              {title || resource}
            </option>
          ))}
        </SelectField>
      </div>
    </>
  );
}

function MoreFields({ request, choices, problems, onChange }: IServerFieldsProps) {
  const trans = useTrans();
  const { options, configurations } = choices;
  const group = (name: 'affinityGroup' | 'tolerationGroup', label: string) => {
    const groups = options[`${name}s`];
    return (
      <SelectField
        label={label}
        help={groups.length ? undefined : trans.__('The admin has set up none.')}
        problem={problems.fields[name]}
        disabled={groups.length === 0}
        value={request[name]}
        onChange={value => onChange({ [name]: value })}
      >
        <option value="">{trans.__('None')}</option>
        {groups.map(one => (
          <option key={one.name} value={one.name}>
            {one.title || one.name}
          </option>
        ))}
      </SelectField>
    );
  };
  const toggle = (name: string, isOn: boolean) => {
    const others = request.configurations.filter(one => one !== name);
    onChange({ configurations: isOn ? [...others, name] : others });
  };
  return (
    <Section title={trans.__('More')} summary={request.configurations.join(', ')}>
      <div className="jp-slipway-Field" role="group" aria-label={trans.__('Configurations')}>
        <span>{trans.__('Configurations')}</span>
        {configurations.map(({ name, description }) => (
          <Checkbox
            key={name}
            label={description || name}
            checked={request.configurations.includes(name)}
            onChange={isOn => toggle(name, isOn)}
          />
        ))}
        <span className="jp-slipway-Muted">
          {configurations.length
            ? trans.__('These PodDefaults cannot be changed once the server exists.')
            : trans.__('The namespace has no PodDefaults.')}
        </span>
      </div>
      <div className="jp-slipway-Train-grid">
        {group('affinityGroup', trans.__('Affinity'))}
        {group('tolerationGroup', trans.__('Tolerations'))}
        <SelectField
          label={trans.__('Language')}
          help={trans.__('For an image that has it')}
          value={request.language}
          onChange={language => onChange({ language })}
        >
          <option value="en">{trans.__('English')}</option>
          <option value="fr">{trans.__('French')}</option>
        </SelectField>
      </div>
      <Checkbox
        label={trans.__('Shared memory, which data loaders with workers need')}
        checked={request.sharedMemory}
        onChange={sharedMemory => onChange({ sharedMemory })}
      />
    </Section>
  );
}
