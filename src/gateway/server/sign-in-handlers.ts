import type { Input } from '../../contract/operations';
import type { Session } from './session';

export function signInHandlers({ cluster }: Session) {
  return {
    async signIn({ context }: Input<'signIn'>) {
      await cluster.signIn(context);
      return cluster.describe();
    },
    async cancelSignIn({ context }: Input<'cancelSignIn'>) {
      await cluster.cancelSignIn(context);
      return cluster.describe();
    }
  };
}
