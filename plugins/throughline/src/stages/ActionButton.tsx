import { Button, Tooltip, TooltipTrigger } from '@backstage/ui';
import { useId, useState } from 'react';
import { Named } from '../display/Named';
import styles from './controls.module.css';

export interface ActionButtonProps {
  children: string;
  /** For screen readers, if the label alone is not enough. */
  name?: string;
  variant: 'primary' | 'secondary';
  usable: boolean;
  /** Why it is not. Absent while a permission is being asked. */
  obstacle?: string;
  onPress(): void;
}

/** A button that acts, or says why it cannot. It is never `disabled`, which would hide both from the keyboard. */
export function ActionButton({
  children,
  name,
  variant,
  usable,
  obstacle,
  onPress,
}: ActionButtonProps): JSX.Element {
  const obstacleId = useId();
  const [explaining, setExplaining] = useState(false);
  return (
    <>
      {/* A press opens it too, for touch. */}
      <TooltipTrigger
        delay={0}
        isOpen={explaining && obstacle !== undefined}
        onOpenChange={setExplaining}
      >
        <Button
          className={styles.button}
          variant={usable ? variant : 'secondary'}
          aria-label={name}
          aria-disabled={!usable}
          aria-describedby={obstacleId}
          onPress={() => (usable ? onPress() : setExplaining(true))}
        >
          {children}
        </Button>
        <Tooltip>
          <Named>{obstacle}</Named>
        </Tooltip>
      </TooltipTrigger>
      <span id={obstacleId} hidden>
        <Named>{obstacle}</Named>
      </span>
    </>
  );
}
