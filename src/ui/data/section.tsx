import React from 'react';
import { useTrans } from '../common/view';
import { FilesSection } from '../pipeline/files';
import type { ISectionProps } from '../pipeline/section-props';
import { Copies } from './copies';
import { ModelCache } from './model-cache';
import { Paths } from './paths';

const NO_FILES = { count: 0, bytes: 0, largest: [], held: [] };

export function DataSection({ preview, options, onChange }: ISectionProps) {
  const trans = useTrans();
  const { paths = [], offers = [], downloader = null } = preview?.data ?? {};
  const { include, copy, compute } = options;
  const count = (state: string) => paths.filter(entry => entry.state === state).length;
  const [mounted, missing] = [count('mounted'), count('missing')];
  return (
    <>
      <FilesSection
        files={preview?.files ?? NO_FILES}
        include={include}
        onChange={chosen => onChange({ include: chosen })}
        remarks={[
          ...(missing ? [trans.__('%1 missing', missing)] : []),
          ...(mounted ? [trans.__('%1 mounted', mounted)] : [])
        ]}
        shownElsewhere={paths.flatMap(({ bundledAs }) => bundledAs ?? [])}
      >
        {paths.length + copy.length > 0 && (
          <>
            <Paths paths={paths} onInclude={name => onChange({ include: [...include, name] })} />
            <Copies offers={offers} copy={copy} onChange={chosen => onChange({ copy: chosen })} />
          </>
        )}
      </FilesSection>
      <ModelCache
        claim={compute.modelCache ?? ''}
        downloader={downloader}
        onChange={modelCache => onChange({ compute: { modelCache } })}
      />
    </>
  );
}
