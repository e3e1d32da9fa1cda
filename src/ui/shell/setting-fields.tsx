import type { IFormRendererRegistry } from '@jupyterlab/ui-components';
import React from 'react';
import { CommandIDs } from './ids';
import type { ILab } from './lab';

/** These settings have several forms, and the Settings editor could show none of them by itself. */
export function addSettingFields(
  { app, trans }: ILab,
  renderers: IFormRendererRegistry,
  plugin: string
): void {
  const add = (setting: string, title: string, button: string, command: string) =>
    renderers.addRenderer(`${plugin}.${setting}`, {
      fieldRenderer: () => (
        <div className="jp-slipway-ProfilesSetting">
          <h3 className="jp-FormGroup-fieldLabel">{title}</h3>
          <button
            type="button"
            className="jp-slipway-Button"
            onClick={() => app.commands.execute(command)}
          >
            {button}
          </button>
        </div>
      )
    });
  add('profiles', trans.__('Profiles'), trans.__('Compute Profiles…'), CommandIDs.showProfiles);
  add(
    'servers',
    trans.__('New notebook servers'),
    trans.__('Edit as JSON…'),
    'settingeditor:open-json'
  );
}
