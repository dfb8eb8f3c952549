import '@backstage/cli/asset-types';
import '@backstage/ui/css/styles.css';
import { createApp } from '@backstage/frontend-defaults';
import catalogPlugin from '@backstage/plugin-catalog/alpha';
import kubernetesPlugin from '@backstage/plugin-kubernetes/alpha';
import notificationsPlugin from '@backstage/plugin-notifications/alpha';
import scaffolderPlugin from '@backstage/plugin-scaffolder/alpha';
import signalsPlugin from '@backstage/plugin-signals/alpha';
import userSettingsPlugin from '@backstage/plugin-user-settings/alpha';
import throughlinePlugin from '@throughline/backstage-plugin';
import { createRoot } from 'react-dom/client';
import { demoSignIn, demoUsersPlugin } from './users/demoUsers';

const app = createApp({
  features: [
    catalogPlugin,
    throughlinePlugin,
    kubernetesPlugin,
    scaffolderPlugin,
    notificationsPlugin,
    signalsPlugin,
    userSettingsPlugin,
    demoUsersPlugin,
    demoSignIn,
  ],
});

createRoot(document.getElementById('root')!).render(app.createRoot());
