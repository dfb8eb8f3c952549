import { stageId } from '../../model/consent';
import { ConsentIndex } from './ConsentIndex';

const OURS = 'throughline.dev/authorized-stage';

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
