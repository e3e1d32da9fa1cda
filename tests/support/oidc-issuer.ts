import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { DEVICE_CODE, LOGIN_PAGE } from './credential-plugin';

/** An OpenID Connect issuer whose refresh tokens work once, as Dex's do. */
export class OidcIssuer {
  refreshes = 0;
  /** The user has entered the device code. */
  isConfirmed = false;
  refreshToken = 'refresh-0';
  private readonly server = createServer((request, response) => {
    void text(request).then(body => {
      const reply = this.answer(request.url!, new URLSearchParams(body));
      response.writeHead('error' in reply ? 400 : 200).end(JSON.stringify(reply));
    });
  });

  private constructor(private readonly idToken: () => string) {}

  static async start(idToken: () => string): Promise<OidcIssuer> {
    const issuer = new OidcIssuer(idToken);
    await once(issuer.server.listen(0, '127.0.0.1'), 'listening');
    return issuer;
  }

  /** A kubeconfig's user, whose ID token has expired. */
  user() {
    const claims = Buffer.from(JSON.stringify({ exp: 1 })).toString('base64url');
    const config = {
      'idp-issuer-url': this.url,
      'client-id': 'kubernetes',
      'id-token': `e30.${claims}.x`,
      'refresh-token': this.refreshToken
    };
    return { 'auth-provider': { name: 'oidc', config } };
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  private answer(route: string, form: URLSearchParams): object {
    if (route === '/.well-known/openid-configuration') {
      const { url } = this;
      return { token_endpoint: `${url}/token`, device_authorization_endpoint: `${url}/device` };
    }
    if (route === '/device') {
      const shown = { user_code: DEVICE_CODE, verification_uri: LOGIN_PAGE };
      return { ...shown, device_code: 'device', interval: 0.1 };
    }
    if (form.has('device_code') && !this.isConfirmed) {
      return { error: 'authorization_pending' };
    }
    if (!form.has('device_code') && form.get('refresh_token') !== this.refreshToken) {
      return { error: 'invalid_grant' };
    }
    this.refreshToken = `refresh-${++this.refreshes}`;
    return { id_token: this.idToken(), refresh_token: this.refreshToken };
  }
}
