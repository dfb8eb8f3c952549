import { useRouteRef } from '@backstage/core-plugin-api';
import { useAppLocation } from '@backstage/frontend-plugin-api';
import { Container } from '@backstage/ui';
import { rootRouteRef } from '../routes';
import tab from '../tab/DeploymentsTab.module.css';
import { AppWithoutEntity } from './AppWithoutEntity';
import { FleetOverview } from './FleetOverview';
import { appInPath } from './links';

export function FleetPage(): JSX.Element {
  const root = useRouteRef(rootRouteRef)();
  const app = appInPath(root, useAppLocation().pathname);
  return (
    <Container>
      <div className={tab.tab} data-testid="throughline">
        {app === undefined ? (
          <FleetOverview />
        ) : (
          <AppWithoutEntity key={app} app={app} fleetHref={root} />
        )}
      </div>
    </Container>
  );
}
