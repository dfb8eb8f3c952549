import { findWrittenBy, type Authorship } from '../changes/authors';
import type { Mark } from '../promotion';

export const NO_AUTHORS = 'Whoever wrote one of its commits cannot approve';

/** The approvals that count where a stage excludes authors, and why the others do not. */
export function withoutAuthors(
  approvals: Mark[],
  authorship: Authorship | undefined,
): { counted: Mark[]; notes: string[] } {
  if (!authorship || approvals.length === 0)
    return { counted: approvals, notes: [] };
  const { added, gaps } = authorship;
  if (gaps.length > 0) {
    const who = new Intl.ListFormat('en').format(approvals.map(({ by }) => by));
    return {
      counted: [],
      notes: [
        `${who} approved, which counts only once all of its authors are known`,
        ...gaps.map(gap => gap.replace(/\.$/, '')),
      ],
    };
  }
  const judged = approvals.map(mark => {
    const { by, aliases } = mark;
    const written = aliases && findWrittenBy(added, aliases);
    const note = written
      ? `The approval of ${by} does not count, because they had a hand in commit ${written.sha.slice(0, 7)}`
      : !aliases && `${by} approved before that rule, and must approve again`;
    return { mark, note };
  });
  return {
    counted: judged.flatMap(({ mark, note }) => (note ? [] : mark)),
    notes: judged.flatMap(({ note }) => note || []),
  };
}
