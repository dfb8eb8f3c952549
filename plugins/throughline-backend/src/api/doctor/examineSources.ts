import type { DoctorFinding } from '@throughline/backstage-plugin-common';
import type { App } from '../../model/apps';

/** From each source's last read: asking for all of them at once could use up a Git host's quota. */
export function examineSources(apps: App[]): DoctorFinding[] {
  const sourced = apps.filter(
    ({ entity }) => entity.source !== undefined && !entity.missing,
  );
  const troubles = sourced.flatMap(({ name, source }): DoctorFinding[] => {
    const error = source.problems.find(({ severity }) => severity === 'error');
    if (error)
      return [
        {
          area: 'sources',
          status: 'error',
          message: `${name}: ${error.file ? `${error.file}: ` : ''}${error.message}`,
          fix: error.fix,
        },
      ];
    if (source.readAt !== undefined) return [];
    return [
      {
        area: 'sources',
        status: 'warning',
        message: `${name}: its source has not been read yet.`,
        fix: 'Wait for throughline.sources.pollInterval.',
      },
    ];
  });
  return [
    {
      area: 'sources',
      status: 'ok',
      message:
        sourced.length === 0
          ? 'No entity has the annotation throughline.dev/source yet.'
          : `Sources that were last read with no error: ${sourced.length - troubles.length} of ${sourced.length}.`,
    },
    ...troubles,
  ];
}
