import type { TranslationBundle } from '@jupyterlab/translation';
import { ReactWidget } from '@jupyterlab/ui-components';
import type { Message } from '@lumino/messaging';
import React, { createContext, useContext } from 'react';
import type { Workbench } from '../shell/workbench';
import { Model, useModel } from './model';

const WorkbenchContext = createContext<Workbench | null>(null);
const SightContext = createContext(new Model({ visible: true }));
const HostContext = createContext('');

export function useWorkbench(): Workbench {
  return useContext(WorkbenchContext)!;
}

export function useTrans(): TranslationBundle {
  return useWorkbench().lab.trans;
}

export function useVisible(): boolean {
  return useModel(useContext(SightContext)).visible;
}

/** The id of the page or panel that the view fills. */
export function useHostId(): string {
  return useContext(HostContext);
}

/** A model that works only while its view can be seen. */
export interface IViewModel {
  setVisible(visible: boolean): void;
  dispose(): void;
}

/** A React view as a widget. It owns its model. */
export class View extends ReactWidget {
  private readonly sight = new Model({ visible: false });

  constructor(
    private readonly workbench: Workbench,
    private readonly content: React.ReactNode,
    private readonly model?: IViewModel
  ) {
    super();
    this.addClass('jp-slipway-View');
  }

  dispose(): void {
    this.model?.dispose();
    super.dispose();
  }

  processMessage(message: Message): void {
    super.processMessage(message);
    if (['after-attach', 'after-show', 'after-hide'].includes(message.type)) {
      this.sight.update({ visible: this.isVisible });
      this.model?.setVisible(this.isVisible);
    }
  }

  protected render(): React.ReactElement {
    return (
      <WorkbenchContext.Provider value={this.workbench}>
        <SightContext.Provider value={this.sight}>
          <HostContext.Provider value={this.parent?.id ?? ''}>{this.content}</HostContext.Provider>
        </SightContext.Provider>
      </WorkbenchContext.Provider>
    );
  }
}
