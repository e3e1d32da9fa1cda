import type { ManagedKind } from '../../contract/managed';
import type { Resource } from '../kubernetes/client';

export function managedResource(kind: ManagedKind): Resource {
  return kind === 'volume' ? 'persistentvolumeclaims' : `${kind}s`;
}
