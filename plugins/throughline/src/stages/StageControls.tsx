import { ButtonIcon, Menu, MenuItem, MenuTrigger } from '@backstage/ui';
import { RiMore2Fill } from '@remixicon/react';
import {
  appApprovePermission,
  appBypassPermission,
  appLogsReadPermission,
  appPromotePermission,
  appReleasePermission,
} from '@throughline/backstage-plugin-common';
import {
  useStagePermission,
  type StagePermission,
} from '../api/useStagePermission';
import { Named } from '../display/Named';
import text from '../display/text.module.css';
import { ActionButton } from './ActionButton';
import type { Action, Actions, Request, Right } from './actions';
import styles from './controls.module.css';

export interface StageControlsProps {
  app: string;
  stage: string;
  actions: Actions;
  onAsk(request: Request): void;
}

export function StageControls({
  app,
  stage,
  actions: { primary, others },
  onAsk,
}: StageControlsProps): JSX.Element {
  const rights: Record<Right, StagePermission> = {
    promote: useStagePermission(appPromotePermission, app, stage),
    bypass: useStagePermission(appBypassPermission, app, stage),
    release: useStagePermission(appReleasePermission, app),
    approve: useStagePermission(appApprovePermission, app),
    logs: useStagePermission(appLogsReadPermission, app, stage),
  };
  const controlOf = ({ request, right, obstacle }: Action) => {
    const { allowed, refusal }: StagePermission = right
      ? rights[right]
      : { allowed: true };
    const usable = allowed && obstacle === undefined;
    return {
      usable,
      obstacle: obstacle ?? refusal,
      onPress: () => usable && request && onAsk(request),
    };
  };

  return (
    <div className={styles.controls}>
      {primary && (
        <ActionButton
          name={primary.name}
          variant={primary.due ? 'primary' : 'secondary'}
          {...controlOf(primary)}
        >
          {primary.verb ?? primary.label}
        </ActionButton>
      )}
      <MenuTrigger>
        <ButtonIcon
          className={styles.more}
          variant="tertiary"
          aria-label={`Actions for ${stage}`}
          icon={<RiMore2Fill aria-hidden />}
        />
        <Menu placement="bottom end" maxWidth="min(19rem, 90vw)">
          {others.map(action => {
            const { usable, obstacle, onPress } = controlOf(action);
            return (
              // Not `isDisabled`: the arrow keys would skip it, and its reason. The item takes no `aria-disabled`.
              <MenuItem
                key={action.label}
                id={action.label}
                textValue={action.label}
                className={styles.item}
                shouldCloseOnSelect={usable}
                onAction={onPress}
              >
                <span
                  className={styles.words}
                  ref={words =>
                    words
                      ?.closest('[role=menuitem]')
                      ?.setAttribute('aria-disabled', String(!usable))
                  }
                >
                  {action.label}{' '}
                  {obstacle && (
                    <span className={text.muted}>
                      <Named>{obstacle}</Named>
                    </span>
                  )}
                </span>
              </MenuItem>
            );
          })}
        </Menu>
      </MenuTrigger>
    </div>
  );
}
