import type { Subject } from '../../model/rollouts/steps';
import { digest } from '../../runtime/digest';
import type { Identified } from '../../workloads/identity/identify';

export function toSubjects(workloads: Identified[]): Map<string, Subject> {
  return new Map(
    workloads.map(({ name, live, version, lists, request, warnings }) => {
      const { uid, generation = 0, name: objectName } = live.object.metadata;
      // The number of warnings, not their words, which a later version may put better.
      const statement = digest([version, lists, request, warnings.length]);
      return [
        name,
        {
          kind: live.kind,
          name: objectName,
          uid,
          generation,
          template: live.digest,
          statement,
        },
      ];
    }),
  );
}

/** The workloads that came, went or changed. Scaling and a restart are no change. */
export function changedWorkloads(
  before: Map<string, Subject>,
  after: Map<string, Subject>,
): string[] {
  const identity = (subject: Subject | undefined) =>
    subject && `${subject.uid}/${subject.template}/${subject.statement}`;
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    name => identity(before.get(name)) !== identity(after.get(name)),
  );
}

/** Whether another replica has already stored a later form of one of the objects. */
export function isBehind(
  stored: Map<string, Subject>,
  seen: Map<string, Subject>,
): boolean {
  return [...stored.values()].some(({ uid, generation }) =>
    [...seen.values()].some(
      subject => subject.uid === uid && subject.generation < generation,
    ),
  );
}
