import { createBackendModule } from '@backstage/backend-plugin-api';
import { NotAllowedError } from '@backstage/errors';
import {
  authProvidersExtensionPoint,
  createProxyAuthenticator,
  createProxyAuthProviderFactory,
} from '@backstage/plugin-auth-node';

const LOOPBACK = /^((::ffff:)?127(\.\d+){3}|::1)$/;

export interface SignInAttempt {
  /** The name of a User in the catalog's default namespace. */
  user?: string;
  address?: string;
  nodeEnv?: string;
}

/** No password is asked for, so only the person at this machine gets in, and only in development. */
export function admit({ user, address, nodeEnv }: SignInAttempt): string {
  if (nodeEnv !== 'development')
    throw new NotAllowedError(
      "The demo's users can sign in only in development. Configure a real sign-in provider.",
    );
  if (!address || !LOOPBACK.test(address))
    throw new NotAllowedError(
      "The demo's users can sign in only from the machine that runs the demo. Open it there, at 127.0.0.1.",
    );
  if (!user)
    throw new NotAllowedError('Name a user in the header x-demo-user.');
  return user;
}

/** A stand-in for an identity provider, so that one person can try what takes two. */
export default createBackendModule({
  pluginId: 'auth',
  moduleId: 'demo-users',
  register(env) {
    env.registerInit({
      deps: { providers: authProvidersExtensionPoint },
      async init({ providers }) {
        providers.registerProvider({
          providerId: 'demo',
          factory: createProxyAuthProviderFactory({
            authenticator: createProxyAuthenticator({
              defaultProfileTransform: async () => ({ profile: {} }),
              initialize() {},
              authenticate: async ({ req }) => ({
                result: admit({
                  user: req.header('x-demo-user'),
                  address: req.socket.remoteAddress,
                  nodeEnv: process.env.NODE_ENV,
                }),
              }),
            }),
            signInResolver: ({ result: name }, context) =>
              context.signInWithCatalogUser({ entityRef: { name } }),
          }),
        });
      },
    });
  },
});
