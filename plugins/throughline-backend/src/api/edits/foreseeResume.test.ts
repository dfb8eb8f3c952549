import { foreseeResume, type ResumeFacts } from './foreseeResume';
import { describeEachField } from './readEdits';

const pause = (source: 'request' | 'annotation') => ({
  source,
  by: 'Service api',
  since: 0,
});
const edits = (['kept', 'unkept', 'added', 'command', 'foreign'] as const).map(
  kind => ({
    workload: 'api',
    message: kind,
    kind,
  }),
);

it.each<[string, Partial<ResumeFacts>, string[], string]>([
  ['at rest', {}, ['kept'], '1 edit by hand will be undone, and 4 will stay.'],
  [
    'where a rollout waits',
    { waiting: { release: 4, workloads: ['api'], changed: ['api'] } },
    ['kept', 'unkept', 'command'],
    'and 2 will stay. The rollout of release 4 will go ahead.',
  ],
  [
    'that is annotated too',
    { pauses: [pause('request'), pause('annotation')] },
    [],
    'A resume changes nothing until that annotation or label is removed.',
  ],
])('a resume of a stage %s', (_, facts, undone, summary) => {
  const foreseen = foreseeResume({
    pauses: [pause('request')],
    edits,
    ...facts,
  });
  expect(
    foreseen.edits.filter(edit => edit.undone).map(edit => edit.message),
  ).toEqual(undone);
  expect(foreseen.summary).toContain(summary);
});

it.each([
  [
    ['spec.replicas', 'image'],
    [
      'Deployment api was changed in spec.replicas',
      'Deployment api was changed in image',
    ],
  ],
  [undefined, ['Deployment api was deleted']],
])('lists a drift in %j as one edit for each field', (fields, messages) => {
  const object = { kind: 'Deployment', metadata: { name: 'api' } };
  expect(describeEachField({ intent: { object }, fields } as any)).toEqual(
    messages,
  );
});
