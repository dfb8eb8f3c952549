import {
  createFrontendModule,
  createFrontendPlugin,
  createRouteRef,
  PageBlueprint,
} from '@backstage/frontend-plugin-api';
import { SignInPageBlueprint } from '@backstage/plugin-app-react';
import { RiUserSharedLine } from '@remixicon/react';

export const demoSignIn = createFrontendModule({
  pluginId: 'app',
  extensions: [
    SignInPageBlueprint.make({
      params: { loader: async () => (await import('./SignIn')).SignIn },
    }),
  ],
});

export const demoUsersPlugin = createFrontendPlugin({
  pluginId: 'demo-users',
  extensions: [
    PageBlueprint.make({
      params: {
        path: '/switch-user',
        title: 'Switch user',
        icon: <RiUserSharedLine />,
        routeRef: createRouteRef(),
        loader: async () => {
          const { SwitchUser } = await import('./SwitchUser');
          return <SwitchUser />;
        },
      },
    }),
  ],
});
