import { consentOf } from './consent';

const OURS = 'throughline.dev/authorized-stage';
const KARGOS = 'kargo.akuity.io/authorized-stage';
const kargo = [
  { project: 'store', app: 'shop' },
  { project: 'multi', app: 'api', stages: { 'api-live': 'prod' } },
  { project: 'multi', app: 'web', stages: { 'web-live': 'prod' } },
];

describe('consent', () => {
  it.each([
    [{}, []],
    [{ [OURS]: 'shop:dev , web:prod' }, ['shop:dev', 'web:prod']],
    [{ [KARGOS]: ' store : dev ,, other:dev,' }, ['shop:dev']],
    [{ [KARGOS]: 'Store:dev,shop:dev' }, []],
    [{ [KARGOS]: 'store:a:b' }, ['shop:a:b']],
    [{ [KARGOS]: 'multi:web-live,multi:prod,multi:constructor' }, ['web:prod']],
    [{ [OURS]: 'web:dev', [KARGOS]: 'store:dev' }, ['web:dev', 'shop:dev']],
  ])('reads %j', (annotations, stages) => {
    expect(consentOf(annotations, kargo)).toEqual({ stages: new Set(stages) });
  });

  it.each([
    [OURS, 'shop:dev,shop:*', 'shop:*'],
    [OURS, 'shop:dev,', ''],
    [OURS, 'shop:dev,shop', 'shop'],
    [OURS, 'shop:dev,a:b:c', 'a:b:c'],
    [KARGOS, 'store:dev,other:pr*d', 'other:pr*d'],
    [KARGOS, 'store:dev,other', 'other'],
    [KARGOS, 'store:dev, :dev', ':dev'],
    [KARGOS, ' , ', ''],
  ])('refuses all of %s: %s', (key, value, entry) => {
    expect(consentOf({ [key]: value }, kargo)).toEqual({
      stages: new Set(),
      refusal: expect.stringContaining(`has "${entry}" in ${key}`),
    });
  });

  it("ignores Kargo's annotation for a project that is not mapped", () => {
    expect(consentOf({ [KARGOS]: 'shop:dev' }).stages.size).toBe(0);
  });
});
