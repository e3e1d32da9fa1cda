import React, { useState } from 'react';
import type { PackagesPreview, ShownPackage } from '../../contract/packages';
import { imageWith } from '../../core/packages/proposal';
import { Button, Checkbox, Empty, LinkButton, Notice, Section } from '../common/controls';
import { useTrans } from '../common/view';
import type { ISectionProps } from '../pipeline/section-props';

export function PackagesSection({ preview, options, onChange }: ISectionProps) {
  const trans = useTrans();
  const shown = preview?.packages;
  const isOff = options.compute.packages === 'image';
  if (!shown && !isOff) {
    return null;
  }
  const { packages = [], missing = [] } = shown ?? {};
  const { image, gpus } = options.compute;
  const proposal = shown?.proposal ?? (!image && imageWith(missing, Number(gpus) > 0));
  const summary = missing.length
    ? trans.__('%1 missing', missing.length)
    : packages.length
      ? trans._n('%1 package', '%1 packages', packages.length)
      : trans.__("The image's own");
  return (
    <Section title={trans.__('Packages')} summary={summary} open>
      {shown && proposal && (
        <Notice kind="info">
          {trans.__('%1 suits this notebook.', proposal)}{' '}
          <Button onClick={() => onChange({ compute: { image: proposal } })}>
            {trans.__('Use this image')}
          </Button>
        </Notice>
      )}
      {shown && <PackageList shown={shown} />}
      <Checkbox
        label={<span>{trans.__("Bring the kernel's packages")}</span>}
        checked={!isOff}
        onChange={isOn => onChange({ compute: { packages: isOn ? undefined : 'image' } })}
      />
    </Section>
  );
}

function PackageList({ shown: { packages, missing, isOwnImage } }: { shown: PackagesPreview }) {
  const trans = useTrans();
  const [showsAll, setShowsAll] = useState(false);
  const labels: Record<ShownPackage['why'], [string, string]> = {
    editable: [trans.__('editable'), trans.__('Its code is bundled as it is now.')],
    path: [trans.__('from a path'), trans.__('Its installed files are sent.')],
    git: [trans.__('from git'), trans.__('Its installed files are sent.')],
    installed: [trans.__('added'), trans.__('It was installed since the image was built.')],
    imported: [trans.__('used'), trans.__('It is added unless the image has this version.')],
    dependency: [trans.__('needed'), trans.__('Another package depends on it.')]
  };
  const direct = packages.filter(({ why }) => why !== 'dependency');
  const further = packages.filter(({ why }) => why === 'dependency');
  if (!packages.length && !missing.length) {
    return (
      <Empty>
        {isOwnImage
          ? trans.__("Nothing was installed since this server's image was built.")
          : trans.__('The notebook uses no installed package.')}
      </Empty>
    );
  }
  return (
    <ul className="jp-slipway-Files">
      {missing.map(module => (
        <li key={`missing ${module}`} title={trans.__('The image must have it.')}>
          <span>{module}</span>
          <span className="jp-slipway-Packages-missing">{trans.__('not in the kernel')}</span>
        </li>
      ))}
      {[...direct, ...(showsAll ? further : [])].map(({ name, version, why }) => (
        <li key={name} title={`${name} ${version}\n${labels[why][1]}`}>
          <span>
            {name} <span className="jp-slipway-Muted">{version}</span>
          </span>
          <span className="jp-slipway-Muted">{labels[why][0]}</span>
        </li>
      ))}
      {further.length > 0 && !showsAll && (
        <li>
          <LinkButton onClick={() => setShowsAll(true)}>
            {trans._n('and %1 dependency', 'and %1 dependencies', further.length)}
          </LinkButton>
        </li>
      )}
    </ul>
  );
}
