import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import { catalogProcessingExtensionPoint } from '@backstage/plugin-catalog-node';
import { eventsServiceRef } from '@backstage/plugin-events-node';
import { AnnotationProcessor } from './AnnotationProcessor';
import { ChangeProcessor } from './ChangeProcessor';

/** Reports a bad `throughline.dev/*` annotation on its entity, and tells Throughline of new and edited apps. */
export const catalogModuleThroughline = createBackendModule({
  pluginId: 'catalog',
  moduleId: 'throughline',
  register({ registerInit }) {
    registerInit({
      deps: {
        catalog: catalogProcessingExtensionPoint,
        events: eventsServiceRef,
        lifecycle: coreServices.lifecycle,
        logger: coreServices.logger,
      },
      async init({ catalog, events, lifecycle, logger }) {
        const changes = new ChangeProcessor(events, logger);
        lifecycle.addShutdownHook(() => changes.stop());
        catalog.addProcessor(new AnnotationProcessor(), changes);
      },
    });
  },
});
