import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { REPOSITORY } from './project';

export const MONITORING = path.join(REPOSITORY, 'monitoring');

interface IModel {
  uid: string;
  templating: { list: { name: string; type: string; query: string; allValue?: string }[] };
  panels: { title: string; targets: { expr: string; legendFormat: string }[] }[];
}

/** The shipped dashboards' queries, with their variables filled in as Grafana fills them. */
export function shippedDashboards(namespaces?: string[]) {
  const files = readdirSync(MONITORING).filter(name => name.endsWith('.yaml'));
  return files.map(file => {
    const { data } = parse(readFileSync(path.join(MONITORING, file), 'utf8'));
    const { uid, templating, panels }: IModel = JSON.parse(Object.values<string>(data)[0]);
    const values = new Map([['__rate_interval', '2m']]);
    for (const { name, type, query, allValue } of templating.list) {
      values.set(
        name,
        type !== 'query' ? query : namespaces ? `(${namespaces.join('|')})` : allValue!
      );
    }
    const fill = (text: string) =>
      text.replace(
        /\$\{(\w+)\}|\$([a-z_]+)/g,
        (all, braced, bare) => values.get(braced ?? bare) ?? all
      );
    return {
      uid,
      variables: templating.list
        .filter(({ type }) => type === 'query')
        .map(({ query }) => {
          const [, selector, label] = /^label_values\((.*), (\w+)\)$/.exec(fill(query))!;
          return { selector, label };
        }),
      queries: panels.flatMap(({ title, targets }) =>
        targets.map(({ expr, legendFormat }) => ({ title, legendFormat, query: fill(expr) }))
      )
    };
  });
}
