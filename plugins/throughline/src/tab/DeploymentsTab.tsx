import { useEntity } from '@backstage/plugin-catalog-react';
import { getAppName } from '@throughline/backstage-plugin-common';
import { AppDeployments } from './AppDeployments';
import styles from './DeploymentsTab.module.css';
import { GettingStarted } from './GettingStarted';

export function DeploymentsTab(): JSX.Element {
  const { entity } = useEntity();
  const app = getAppName(entity);
  return (
    <div className={styles.tab} data-testid="throughline">
      {app === undefined ? (
        <GettingStarted name={entity.metadata.name} />
      ) : (
        <AppDeployments key={app} app={app} entity={entity} />
      )}
    </div>
  );
}
