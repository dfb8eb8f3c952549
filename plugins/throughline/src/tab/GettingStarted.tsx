import { ButtonLink, Card } from '@backstage/ui';
import { ANNOTATION_SOURCE } from '@throughline/backstage-plugin-common';
import text from '../display/text.module.css';
import styles from './GettingStarted.module.css';

export function GettingStarted({ name }: { name: string }): JSX.Element {
  const spec = `version: 3\nimage: registry.example.com/${name.toLowerCase()}:1.0.0\nports: [{ target_port: 8080 }]`;
  const annotation = `metadata:\n  annotations:\n    ${ANNOTATION_SOURCE}: dir:.throughline`;
  return (
    <Card className={styles.card}>
      <h2 className={styles.title}>Deploy {name} with Throughline</h2>
      <p>
        Add a file that describes what to run to this entity's repository. The
        first release then rolls out automatically, and you can follow it here.
      </p>
      <div className={styles.template}>
        <div>
          <h3 className={styles.way}>From a template</h3>
          <p>
            One template opens a pull request that adds the files to this
            repository. Another creates a new service.
          </p>
        </div>
        <ButtonLink variant="primary" href="/create">
          Choose a template
        </ButtonLink>
      </div>
      <h3 className={styles.way}>Or by hand, in two steps</h3>
      <ol className={styles.steps}>
        <li>
          <p>
            1. Describe a workload in{' '}
            <code className={text.code}>.throughline/web.yaml</code>
          </p>
          <pre className={text.block}>{spec}</pre>
        </li>
        <li>
          <p>
            2. Point to that folder in{' '}
            <code className={text.code}>catalog-info.yaml</code>
          </p>
          <pre className={text.block}>{annotation}</pre>
        </li>
      </ol>
      <p className={text.muted}>
        To check the files first, run{' '}
        <code className={text.code}>throughline lint .throughline</code>
      </p>
    </Card>
  );
}
