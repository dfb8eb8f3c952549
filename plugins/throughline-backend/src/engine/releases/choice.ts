import type { Problem } from '@throughline/backstage-plugin-common';

/** What an earlier release leaves to the next, of one workload or artifact. */
export interface Inherited<T> {
  /** The image or version that its file named then. */
  inFile?: string;
  /** Absent if the last one is withheld, and there is no good one before it. */
  value?: T;
  /** The last one, if it was rejected or rolled back. */
  withheld?: {
    version: string;
    why: string;
    /** A later stage that still runs it, so that neither it nor the one before is safe to assume. */
    runsIn?: string;
  };
}

/** What a new release gets. */
export interface Choice {
  version?: string;
  withheld?: Inherited<string>['withheld'];
}

/** A supplied image or version stays until the file names a different one than it did. */
export function choose(
  supplied: string | undefined,
  inFile: string | undefined,
  inherited: Inherited<string> | undefined,
): Choice {
  if (supplied !== undefined) return { version: supplied };
  if (inFile !== undefined && inFile !== inherited?.inFile)
    return { version: inFile };
  return { version: inherited?.value, withheld: inherited?.withheld };
}

/** It has never had a version, as opposed to having only bad ones. */
export function isAwaited({ version, withheld }: Choice): boolean {
  return version === undefined && !withheld;
}

/** Why a release has no version of something, or not the one before. `flag` is how a request names one. */
export function explainChoice(
  { version, withheld }: Choice,
  {
    subject,
    noun,
    flag,
    file,
    isFollowed,
  }: {
    subject: string;
    noun: string;
    flag: string;
    file?: string;
    isFollowed?: boolean;
  },
): Problem[] {
  const remedy = isFollowed
    ? 'It follows a registry: push a tag that matches and wait for its release'
    : `Set "${noun}" in its file`;
  const fix = `${remedy}, or run: ${flag}=${noun.toUpperCase()}`;
  if (!withheld)
    return version === undefined
      ? [
          {
            severity: 'error',
            file,
            message: `${subject} has no ${noun} yet.`,
            fix,
          },
        ]
      : [];
  const cause = `${withheld.version} ${withheld.why}`;
  if (withheld.runsIn)
    return [
      {
        severity: 'error',
        file,
        message: `${subject} needs its ${noun} named: ${cause}, but ${withheld.runsIn} still runs it.`,
        fix: `To keep it, run: ${flag}=${withheld.version}. If it is bad, reject that release, or roll ${withheld.runsIn} back too.`,
      },
    ];
  const again = `To use it all the same, run: ${flag}=${withheld.version}`;
  return [
    version === undefined
      ? {
          severity: 'error',
          file,
          message: `${subject} has no good ${noun}: ${cause}, and no earlier one is known to be good.`,
          fix: `Name another ${noun}. ${again}`,
        }
      : {
          severity: 'warning',
          file,
          message: `${subject} goes back to the ${noun} ${version}, because ${cause}.`,
          fix: again,
        },
  ];
}
