import { format } from 'prettier';
import type { Match } from '../../src/core/prometheus/promql';

export interface IPanel {
  title: string;
  description: string;
  unit?: 'bytes' | 'percentunit';
  /** Each query by its legend. */
  queries: Record<string, string>;
}

export interface IDashboard {
  /** Also the name of its ConfigMap and its file. */
  uid: string;
  title: string;
  /** A selector of the series whose namespaces can be chosen. */
  namespacesOf: string;
  /** Text that an admin can change, by variable. */
  texts?: Record<string, string>;
  panels: IPanel[];
}

export const NAMESPACE: Match = '=~"$namespace"';
export const RANGE = '$__rate_interval';

const COLUMNS = 3;
const WIDTH = 24 / COLUMNS;
const HEIGHT = 8;
const datasource = { type: 'prometheus', uid: '${datasource}' };

export async function configMapOf(dashboard: IDashboard): Promise<string> {
  const json = await format(JSON.stringify(modelOf(dashboard)), { parser: 'json', printWidth: 96 });
  return `# Made from source/. Change that, and run: npx vitest run --project local grafana --update
apiVersion: v1
kind: ConfigMap
metadata:
  name: ${dashboard.uid}
  labels:
    grafana_dashboard: '1'
data:
  ${dashboard.uid}.json: |
${json.replace(/^(?=.)/gm, '    ')}`;
}

function modelOf({ uid, title, namespacesOf, texts = {}, panels }: IDashboard) {
  return {
    uid,
    title,
    tags: ['kubeflow', 'slipway'],
    schemaVersion: 39,
    graphTooltip: 1,
    time: { from: 'now-6h', to: 'now' },
    refresh: '1m',
    templating: {
      list: [
        { name: 'datasource', type: 'datasource', query: 'prometheus' },
        ...Object.entries(texts).map(([name, text]) => ({
          name,
          type: 'textbox',
          query: text,
          current: { text, value: text }
        })),
        {
          name: 'namespace',
          type: 'query',
          datasource,
          query: `label_values(${namespacesOf}, namespace)`,
          refresh: 2,
          sort: 1,
          multi: true,
          includeAll: true,
          allValue: '.+',
          current: { text: 'All', value: '$__all' }
        }
      ]
    },
    panels: panels.map(({ title, description, unit = 'short', queries }, at) => ({
      id: at + 1,
      type: 'timeseries',
      title,
      description,
      datasource,
      gridPos: {
        x: (at % COLUMNS) * WIDTH,
        y: Math.floor(at / COLUMNS) * HEIGHT,
        w: WIDTH,
        h: HEIGHT
      },
      fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
      targets: Object.entries(queries).map(([legendFormat, expr], index) => ({
        refId: String.fromCharCode('A'.charCodeAt(0) + index),
        legendFormat,
        expr
      }))
    }))
  };
}
