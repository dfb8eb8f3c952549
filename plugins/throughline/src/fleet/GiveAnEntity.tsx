import {
  ANNOTATION_APP,
  ANNOTATION_ENTITY,
} from '@throughline/backstage-plugin-common';
import { Breakable } from '../display/Breakable';
import text from '../display/text.module.css';
import styles from './FleetPage.module.css';

/** Of one app, or of any. */
export function GiveAnEntity({ app }: { app?: string }): JSX.Element {
  const name = app === undefined ? 'APP_NAME' : JSON.stringify(app);
  return (
    <div className={styles.note}>
      <p>
        {app === undefined
          ? 'These apps were found in a cluster, and are not in the catalog.'
          : 'This app was found in a cluster, and is not in the catalog.'}{' '}
        To give {app === undefined ? 'one' : 'it'} an owner and a page, add this
        to the <code className={text.code}>catalog-info.yaml</code> of a
        Component or System. The app keeps its history.
      </p>
      <pre className={text.block}>
        <Breakable>{`metadata:\n  annotations:\n    ${ANNOTATION_APP}: ${name}`}</Breakable>
      </pre>
      <p>
        Because anyone can register an entity, the cluster must confirm the
        link. In each stage, annotate one of the app's workloads with the
        entity's name:
      </p>
      <pre className={text.block}>
        <Breakable>{`kubectl --namespace NAMESPACE annotate deployment NAME \\\n  ${ANNOTATION_ENTITY}=component:default/ENTITY`}</Breakable>
      </pre>
    </div>
  );
}
