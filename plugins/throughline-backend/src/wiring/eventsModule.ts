import { createBackendModule } from '@backstage/backend-plugin-api';
import { InputError } from '@backstage/errors';
import { eventsExtensionPoint } from '@backstage/plugin-events-node/alpha';

const MEDIA_TYPES = ['v1', 'v2'].map(
  version => `application/vnd.docker.distribution.events.${version}+json`,
);

/** Lets Backstage's events plugin take the Distribution registry's notifications, which are JSON under a media type of their own. */
export const eventsModuleDistribution = createBackendModule({
  pluginId: 'events',
  moduleId: 'throughline-distribution',
  register(env) {
    env.registerInit({
      deps: { events: eventsExtensionPoint },
      async init({ events }) {
        for (const contentType of MEDIA_TYPES)
          events.addHttpPostBodyParser({
            contentType,
            async parser({ body }) {
              try {
                const bodyParsed: unknown = JSON.parse(String(body));
                return { bodyParsed, bodyBuffer: body, encoding: 'utf-8' };
              } catch {
                throw new InputError('The notification is not JSON.');
              }
            },
          });
      },
    });
  },
});
