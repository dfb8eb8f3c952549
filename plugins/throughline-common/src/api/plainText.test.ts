import { formatOutcome } from './formatOutcome';
import { plainNames } from './plainNames';

it.each([
  ['from group:default/payments or user:default/ada.', 'from payments or ada.'],
  ['by user:partners/bo', 'by partners/bo'],
  ['component:default/shop', 'component:default/shop'],
  ['the image registry/user:1.2', 'the image registry/user:1.2'],
])('names people plainly in "%s"', (text, plain) => {
  expect(plainNames(text)).toBe(plain);
});

it.each([
  ['Aborted', 'Aborted by ada', 'Aborted by ada'],
  ['Aborted', 'Rejected by ada', 'Aborted. Rejected by ada'],
  ['Superseded', 'Superseded by release 2', 'Superseded by release 2'],
])('says once that a rollout is %s', (state, reason, text) => {
  expect(formatOutcome({ state, reason })).toBe(text);
});
