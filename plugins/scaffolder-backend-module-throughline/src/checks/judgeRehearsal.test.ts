import type { Rehearsal } from '@throughline/backstage-plugin-common';
import { judgeRehearsal } from './judgeRehearsal';

it.each([
  ['taken', 'name', 'error', 'faults', 'faults'],
  ['needs-consent', 'name', 'error', 'faults', 'notes'],
  ['free', 'namespace', 'error', 'faults', 'notes'],
  ['free', 'namespace', 'warning', 'notes', 'notes'],
  ['free', 'host', 'error', 'faults', 'faults'],
  ['own', 'source', 'error', 'faults', 'faults'],
] as const)(
  'with a name that is %s, counts a %s %s among the %s of a new app, and the %s of one that may run',
  (name, subject, severity, ofNew, ofRunning) => {
    const rehearsal: Rehearsal = {
      name,
      findings: [{ subject, severity, message: 'No.', fix: 'Ask.' }],
    };
    const among = (mayRun: boolean) =>
      Object.entries(judgeRehearsal('shop', rehearsal, { mayRun })).flatMap(
        ([kind, lines]) => lines.map(() => kind),
      );
    expect([among(false), among(true)]).toEqual([[ofNew], [ofRunning]]);
  },
);
