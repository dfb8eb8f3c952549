import './instrumentation';
import { createBackend } from '@backstage/backend-defaults';
import { eventsModuleDistribution } from '@throughline/backstage-plugin-backend';

const backend = createBackend();

backend.add(import('@backstage/plugin-app-backend'));
backend.add(import('@backstage/plugin-auth-backend'));
backend.add(import('@backstage/plugin-auth-backend-module-guest-provider'));
backend.add(import('./demoUsers'));
backend.add(import('@backstage/plugin-catalog-backend'));
backend.add(import('@backstage/plugin-catalog-backend-module-logs'));
backend.add(
  import('@backstage/plugin-catalog-backend-module-scaffolder-entity-model'),
);
backend.add(import('@backstage/plugin-events-backend'));
backend.add(import('@backstage/plugin-kubernetes-backend'));
backend.add(import('@backstage/plugin-notifications-backend'));
backend.add(import('@backstage/plugin-permission-backend'));
backend.add(import('./permissionPolicy'));
backend.add(import('@backstage/plugin-scaffolder-backend'));
backend.add(import('@backstage/plugin-scaffolder-backend-module-gitea'));
backend.add(import('@backstage/plugin-scaffolder-backend-module-github'));
backend.add(import('@backstage/plugin-scaffolder-backend-module-gitlab'));
backend.add(import('@backstage/plugin-signals-backend'));

backend.add(import('@throughline/backstage-plugin-backend'));
backend.add(eventsModuleDistribution);
backend.add(import('@throughline/backstage-plugin-catalog-module'));
backend.add(import('@throughline/backstage-plugin-scaffolder-actions'));

// Backstage only logs a failed start, and then answers 503 for ever.
backend.start().catch(error => {
  process.stderr.write(`${error.message}\n`, () => process.exit(1));
});
