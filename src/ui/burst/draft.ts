import type { NewTarget, TargetKey } from '../../contract/burst';

/** The dialog's fields as they are typed. */
export interface ITargetDraft {
  name: string;
  /** Empty where the cluster's address and token are typed. */
  context: string;
  usesHomeStore: boolean;
  values: NewTarget['values'];
}

const OF_CONTEXT: TargetKey[] = ['remote-host', 'remote-token'];
const OF_HOME_STORE: TargetKey[] = [
  'minio-url',
  'minio-accesskey',
  'minio-secretkey',
  'minio-bucket'
];

/** A field that a later choice has hidden is not sent. */
export function toRequest({ name, context, usesHomeStore, values }: ITargetDraft): NewTarget {
  const hidden: string[] = [
    ...(context ? OF_CONTEXT : []),
    ...(usesHomeStore ? OF_HOME_STORE : [])
  ];
  return {
    name: name.trim(),
    values: Object.fromEntries(
      Object.entries(values).filter(([key, value]) => value.trim() && !hidden.includes(key))
    ),
    fromContext: context || undefined,
    usesHomeStore
  };
}
