import { checkView, deliveryView } from './views';

const step = {
  id: 'a',
  name: 'a',
  wave: 0,
  state: 'Running',
  reason: '',
} as const;
const check = {
  ...step,
  kind: 'uses:scan',
  role: 'check',
  phase: 'post-tasks',
  attemptCount: 1,
} as const;
const delivery = {
  ...step,
  kind: 'order',
  role: 'delivery',
  title: 'Order',
} as const;

it.each([
  [
    'https://ci.example/runs/7?tab=log#end',
    'https://ci.example/runs/7?tab=log#end',
  ],
  ['HTTP://ci.example/a b', 'http://ci.example/a%20b'],
  ['data:text/html,x', undefined],
  ['file:///report.html', undefined],
  ['//ci.example/runs/7', undefined],
  ['https://', undefined],
  [undefined, undefined],
])("gives a step's URL %s as %s", (url, shown) => {
  expect(checkView({ ...check, url }).url).toBe(shown);
  expect(deliveryView({ ...delivery, url }).url).toBe(shown);
});

it("says what a module's steps are, whatever their kinds", () => {
  expect(checkView(check)).toMatchObject({ kind: 'scan', role: 'task' });
  expect(deliveryView({ ...delivery, awaitsPerson: true }).awaitsPerson).toBe(
    true,
  );
});
