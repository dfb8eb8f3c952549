import type {
  Rehearsal,
  RehearsalFinding,
} from '@throughline/backstage-plugin-common';

export interface Judgement {
  /** Each stops the template. */
  faults: string[];
  /** What someone must still do before the app deploys. */
  notes: string[];
}

/** An app that may already run is let into its name and its namespaces later, by `adopt` or an annotation. */
export function judgeRehearsal(
  app: string,
  { name, findings }: Rehearsal,
  { mayRun }: { mayRun: boolean },
): Judgement {
  if (name === 'needs-consent' && !mayRun)
    return {
      faults: [`The app name ${app} is taken. Choose another name.`],
      notes: [],
    };
  const canWait = ({ subject, severity }: RehearsalFinding) =>
    severity === 'warning' ||
    (mayRun && subject === 'namespace') ||
    (subject === 'name' && name === 'needs-consent');
  const line = ({ message, fix }: RehearsalFinding) => `${message} ${fix}`;
  return {
    faults: findings.filter(finding => !canWait(finding)).map(line),
    notes: findings.filter(canWait).map(line),
  };
}

/** In Markdown: what the app does once the catalog has its entity. */
export function describeOutlook(
  app: string,
  { waitsForCi, observed }: Rehearsal,
  notes: string[],
): string {
  const paragraphs = [
    ...(observed
      ? [`Something else deploys ${app}, and Throughline observes it.`]
      : []),
    ...(waitsForCi ? [describeCiWait(waitsForCi)] : []),
    ...(notes.length > 0
      ? ['Still to do:', notes.map(note => `- ${note}`).join('\n')]
      : []),
  ];
  return paragraphs.length > 0
    ? paragraphs.join('\n\n')
    : `${app} is released once the catalog has read its entity.`;
}

/** In Markdown. */
export function describeCiWait({
  reason,
  command,
}: NonNullable<Rehearsal['waitsForCi']>): string {
  return `${reason} Have CI run \`${command}\`.`;
}
