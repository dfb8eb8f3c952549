import {
  ANNOTATION_APP,
  ANNOTATION_ENTITY,
} from '@throughline/backstage-plugin-common';
import text from '../display/text.module.css';
import styles from './FleetPage.module.css';

/** Of one app, or of any. */
export function GiveAnEntity({ app }: { app?: string }): JSX.Element {
  const name = app === undefined ? 'APP_NAME' : JSON.stringify(app);
  return (
    <div className={styles.note}>
      <p>
        {app === undefined
          ? 'These apps were found in a cluster, and no catalog entity has them.'
          : 'This app was found in a cluster, and no catalog entity has it.'}{' '}
        To give {app === undefined ? 'one' : 'it'} an owner and a page, add this
        to the <code className={text.code}>catalog-info.yaml</code> of a
        Component or System. Its history stays.
      </p>
      <pre className={text.block}>
        {`metadata:\n  annotations:\n    ${ANNOTATION_APP}: ${name}`}
      </pre>
      <p>
        Anyone can register an entity, so the cluster must agree. In each stage,
        name the entity on one of the app's workloads:
      </p>
      <pre className={text.block}>
        {`kubectl --namespace NAMESPACE annotate deployment NAME \\\n  ${ANNOTATION_ENTITY}=component:default/ENTITY`}
      </pre>
    </div>
  );
}
