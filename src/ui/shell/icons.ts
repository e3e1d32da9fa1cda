import { LabIcon } from '@jupyterlab/ui-components';

function icon(name: string, shapes: string): LabIcon {
  return new LabIcon({
    name: `slipway:${name}`,
    svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24"><g class="jp-icon3 jp-icon-selectable" fill="#616161">${shapes}</g></svg>`
  });
}

/** A hull on its ramp. */
export const logoIcon = icon(
  'logo',
  '<g transform="rotate(12 12 12)"><path d="M11 1l7 9h-7zM9.5 4v6H5zM2.5 11.5h19L18 17H5z"/><path d="M1.5 18.5h23v2h-23z"/></g>'
);

export const pipelineIcon = icon(
  'pipeline',
  '<path d="M8 2h8v6H8zM2 16h8v6H2zM14 16h8v6h-8zM11 8h2v3h6v5h-2v-3H7v3H5v-5h6z"/>'
);

export const pinIcon = icon(
  'pin',
  '<path d="M7 2h10v2h-1.5v6l3 4v2H13v5l-1 2l-1-2v-5H5.5v-2l3-4V4H7z"/>'
);
