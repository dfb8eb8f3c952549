import { Alert } from '@backstage/ui';
import type { Problem } from '@throughline/backstage-plugin-common';
import { Breakable } from '../display/Breakable';
import text from '../display/text.module.css';
import styles from './SourceProblems.module.css';

/** More than these scroll, so that the stages stay in sight. */
const FEW = 4;

export function SourceProblems({
  problems,
}: {
  problems: Problem[];
}): JSX.Element {
  const errors = problems.filter(problem => problem.severity === 'error');
  const warnings = problems.filter(problem => problem.severity !== 'error');
  return (
    <>
      {errors.length > 0 && (
        <Alert
          role="alert"
          icon
          status="danger"
          title={`The source has ${count(errors, 'error')}. No release is cut until that is fixed, and what is running is not affected.`}
          description={<ProblemList problems={errors} />}
        />
      )}
      {warnings.length > 0 && (
        <Alert
          icon
          status="warning"
          title={`The source has ${count(warnings, 'warning')}`}
          description={<ProblemList problems={warnings} />}
        />
      )}
    </>
  );
}

export function ProblemList({
  problems,
}: {
  problems: Problem[];
}): JSX.Element {
  const long = problems.length > FEW;
  return (
    <ul
      className={styles.problems}
      data-long={long || undefined}
      // eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
      tabIndex={long ? 0 : undefined}
    >
      {problems.map(({ file, line, column, message, fix }, index) => (
        <li key={index}>
          <p>
            {file && (
              <code className={`${text.code} ${styles.place}`}>
                <Breakable>
                  {[file, line, column].filter(Boolean).join(':')}
                </Breakable>
              </code>
            )}{' '}
            {message}
          </p>
          <p>
            <strong>Fix:</strong> {fix}
          </p>
        </li>
      ))}
    </ul>
  );
}

function count(problems: Problem[], noun: string): string {
  return `${problems.length} ${noun}${problems.length === 1 ? '' : 's'}`;
}
