import { stringify } from 'yaml';

/** Kubernetes reads YAML 1.1, where an unquoted `no` or `on` is not text. */
export function toYaml(objects: object[]): string {
  return objects
    .map(object =>
      stringify(object, { aliasDuplicateObjects: false, version: '1.1', lineWidth: 0 })
    )
    .join('---\n');
}
