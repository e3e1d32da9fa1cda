import React from 'react';
import { FilesSection } from '../pipeline/files';
import type { ISectionProps } from '../pipeline/section-props';

const NO_FILES = { count: 0, bytes: 0, largest: [], held: [] };

export function DataSection({ preview, options, onChange }: ISectionProps) {
  return (
    <FilesSection
      files={preview?.files ?? NO_FILES}
      include={options.include}
      onChange={include => onChange({ include })}
    />
  );
}
