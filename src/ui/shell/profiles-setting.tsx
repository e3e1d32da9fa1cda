import type { IFormRendererRegistry } from '@jupyterlab/ui-components';
import React from 'react';
import { CommandIDs } from './ids';
import type { ILab } from './lab';

/** The setting has several forms, and the Settings editor could show none of them by itself. */
export function addProfilesSetting(
  { app, trans }: ILab,
  renderers: IFormRendererRegistry,
  plugin: string
): void {
  renderers.addRenderer(`${plugin}.profiles`, {
    fieldRenderer: () => (
      <div className="jp-slipway-ProfilesSetting">
        <h3 className="jp-FormGroup-fieldLabel">{trans.__('Profiles')}</h3>
        <button
          type="button"
          className="jp-slipway-Button"
          onClick={() => app.commands.execute(CommandIDs.showProfiles)}
        >
          {trans.__('Compute Profiles…')}
        </button>
      </div>
    )
  });
}
