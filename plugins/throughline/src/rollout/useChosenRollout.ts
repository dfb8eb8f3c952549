import { useAppSearchParams } from '@backstage/frontend-plugin-api';
import type {
  Rollout,
  StageStatus,
} from '@throughline/backstage-plugin-common';
import { useState } from 'react';

const PARAMETER = 'rollout';

export function rolloutHref(id: string): string {
  return `?${new URLSearchParams({ [PARAMETER]: id })}`;
}

export interface Choice {
  id?: string;
  /** Whether a person chose it or has just started it. */
  deliberate: boolean;
  /** The newest rollout, while a person's choice keeps another on screen. */
  newer?: Rollout;
  /** Drops the choice. `started` is a rollout that the status may not have yet. */
  follow(started?: Rollout): void;
}

/** The rollout named in the URL, else the newest, which follows a release from stage to stage. */
export function useChosenRollout(stages: StageStatus[]): Choice {
  const [search, setSearch] = useAppSearchParams();
  const [started, setStarted] = useState<Rollout>();
  const rollouts = stages.flatMap(stage => stage.rollout ?? []);
  const newest = [...rollouts, ...(started ? [started] : [])]
    .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt))
    .at(-1);
  const named = search.get(PARAMETER);
  const id = named || newest?.id;
  return {
    id,
    deliberate: Boolean(named) || (!!started && id === started.id),
    newer: id === newest?.id ? undefined : newest,
    follow(rollout) {
      setStarted(rollout);
      if (search.toString()) setSearch({});
    },
  };
}
