import { chmodSync } from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from './notebooks';

/** A script that answers a `--query-gpu` with these cards, and `[N/A]` for fields that they lack. */
export function nvidiaSmiScript(...cards: Record<string, string | number>[]): string {
  const rows = cards.map((card, index) => {
    const fields = Object.entries({ index, uuid: `GPU-${index}`, ...card });
    const cases = fields.map(([field, value]) => `${field}) cell='${value}';;`).join(' ');
    return `row=; for field in $fields; do case $field in ${cases} *) cell='[N/A]';; esac
      row="$row, $cell"; done; echo "\${row#, }"`;
  });
  return ['#!/bin/sh', 'fields=${1#--query-gpu=}; IFS=,', ...rows, ''].join('\n');
}

/** A PATH on which this script is nvidia-smi. */
export function pathWithNvidiaSmi(script: string, rest = process.env.PATH): string {
  const folder = temporaryFolder({ 'nvidia-smi': script });
  chmodSync(path.join(folder, 'nvidia-smi'), 0o755);
  return `${folder}${path.delimiter}${rest}`;
}
