import { ConsentIndex } from '../drivers/argocd/ConsentIndex';
import { consentOf, stageId } from './consent';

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

describe('the index', () => {
  function indexOf(others: number) {
    const work = { woken: [] as string[], reads: 0 };
    const object = (name: string, value: string): any => ({
      get metadata() {
        work.reads++;
        return { name, annotations: { [OURS]: value } };
      },
    });
    const index = new ConsentIndex([], stage =>
      work.woken.push(stageId(stage)),
    );
    index.replace([
      object('site', 'api:dev,web:dev'),
      ...Array.from({ length: others }, (_, n) =>
        object(`other-${n}`, `app-${n}:dev`),
      ),
    ]);
    Object.assign(work, { woken: [], reads: 0 });
    return { index, object, work };
  }

  it.each([1, 5000])(
    'wakes only those named before and after, among %i other stages',
    others => {
      const { index, object, work } = indexOf(others);
      index.changed('site', object('site', 'web:dev,admin:dev'));
      expect(work).toEqual({
        woken: ['api:dev', 'web:dev', 'admin:dev'],
        reads: 1,
      });
      index.changed('site');
      index.changed('site');
      expect(work.woken.slice(3)).toEqual(['web:dev', 'admin:dev']);
    },
  );

  it('wakes the stages of an object that went while the watch was down', () => {
    const { index, work } = indexOf(0);
    index.replace([]);
    expect(work.woken).toEqual(['api:dev', 'web:dev']);
  });
});
