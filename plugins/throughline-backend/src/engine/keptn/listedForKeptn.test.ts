import { listedForKeptn } from './listedForKeptn';

const NAMED = { 'app.kubernetes.io/name': 'api' };
const tasks = (names: string) => ({ 'keptn.sh/pre-deployment-tasks': names });

it.each([
  ['on pods that are named', {}, { ...NAMED, ...tasks('a,b') }, ['a', 'b']],
  ['on an object whose pods are named', tasks('a'), NAMED, undefined],
  [
    'on an object that is named',
    { ...NAMED, ...tasks('a') },
    tasks('b'),
    ['a'],
  ],
  ['on the pods of an object that is named', NAMED, tasks('b'), ['b']],
  ['where nothing is named', tasks('a'), tasks('b'), undefined],
  [
    'under keys that it does not know',
    {},
    {
      ...NAMED,
      'throughline.dev/pre-deployment-tasks': 'a',
      'keptn.sh/pre-task': 'b',
    },
    undefined,
  ],
])('tells whether Keptn runs checks %s', (_, onObject, onPods, expected) => {
  expect(
    listedForKeptn({
      object: { metadata: { annotations: onObject } },
      template: { metadata: { annotations: onPods } },
    }).preDeploymentTasks,
  ).toEqual(expected);
});
