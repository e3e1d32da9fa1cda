import { NotebookActions, type NotebookPanel } from '@jupyterlab/notebook';
import type { PanelLayout, Widget } from '@lumino/widgets';
import React from 'react';
import { View } from '../common/view';
import type { CellWidget } from '../steps/cells';
import { Strip } from './strip';
import type { Trip } from './trip';

const trips = new Set<Trip>();

export function tripsOf({ context }: NotebookPanel): Trip[] {
  return [...trips].filter(({ panel }) => panel.context === context);
}

/** Give each of its cells a strip until it is closed, wherever they are moved. */
export function showTrip(trip: Trip): Trip {
  const { panel, workbench } = trip;
  const { cells } = panel.context.model;
  const strips = new Map<CellWidget, Widget | null>();
  const place = (cell: CellWidget) => {
    if (!trip.state.isClosed && !cell.isDisposed) {
      const strip = new View(workbench, <Strip trip={trip} cell={cell.model.id} />);
      strip.addClass('jp-slipway-TripHolder');
      // Enter must press a button, and not put the cell into edit mode.
      strip.node.dataset.lmSuppressShortcuts = 'true';
      const parts = cell.layout as PanelLayout;
      const input = parts.widgets.findIndex(part => part.hasClass('jp-Cell-inputWrapper'));
      parts.insertWidget(input + 1, strip);
      strips.set(cell, strip);
    }
  };
  const draw = () => {
    for (const cell of panel.isDisposed ? [] : panel.content.widgets) {
      if (trip.state.cells.includes(cell.model.id) && !strips.has(cell)) {
        strips.set(cell, null);
        void cell.ready.then(() => place(cell));
      }
    }
  };
  const redraw = () => void setTimeout(draw);
  const release = (_: unknown, { cell }: { cell: CellWidget }) => {
    if (strips.has(cell)) {
      trip.release(cell.model.id);
    }
  };
  // The run is still awaited, and is taken up when the notebook opens again.
  const leave = () => trip.update({ isClosed: true });

  trips.add(trip);
  cells.changed.connect(redraw);
  NotebookActions.executionScheduled.connect(release);
  panel.disposed.connect(leave);
  trip.subscribe(() => {
    if (trip.state.isClosed && trips.delete(trip)) {
      cells.changed.disconnect(redraw);
      NotebookActions.executionScheduled.disconnect(release);
      panel.disposed.disconnect(leave);
      // It may be one of their own buttons that React is still handling.
      setTimeout(() => strips.forEach(strip => strip?.dispose()));
    }
  });
  draw();
  return trip;
}
