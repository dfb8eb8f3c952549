import { ButtonIcon, VisuallyHidden } from '@backstage/ui';
import { RiCheckLine, RiFileCopyLine } from '@remixicon/react';
import styles from './CopyableId.module.css';
import text from './text.module.css';
import { useCopy } from './useCopy';

const SHORT_LENGTH = 8;

export interface CopyableIdProps {
  /** What the id is of, to finish "Copy …". */
  label: string;
  value: string;
}

/** The start of a long id, and a button that copies all of it. */
export function CopyableId({ label, value }: CopyableIdProps): JSX.Element {
  const { outcome, copy } = useCopy(value);
  return (
    <span className={styles.id}>
      <code className={text.code} title={value}>
        {outcome === 'refused' ? value : value.slice(0, SHORT_LENGTH)}
      </code>
      <ButtonIcon
        className={styles.copy}
        variant="tertiary"
        aria-label={`Copy ${label}`}
        icon={
          outcome === 'copied' ? (
            <RiCheckLine aria-hidden />
          ) : (
            <RiFileCopyLine aria-hidden />
          )
        }
        onPress={copy}
      />
      <VisuallyHidden aria-live="polite">
        {outcome === 'copied' && 'Copied'}
        {outcome === 'refused' &&
          'The browser did not allow copying. The whole id is now shown, so that you can select it.'}
      </VisuallyHidden>
    </span>
  );
}
