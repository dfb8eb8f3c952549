import { PendingChanges } from './PendingChanges';

const place = { cluster: 'local', namespace: 'dev' };

describe('changes that come together', () => {
  const start = () => {
    const changes = new PendingChanges({ quietPeriodMs: 3, maxWaitMs: 10 });
    const change = (form: string, now: number) =>
      changes.note(
        place,
        new Map([
          ['shop', form],
          ['idle', 'same'],
        ]),
        now,
      );
    return { changes, change, shop: change('a', 0)[0] };
  };

  it('restart the quiet period of their own app, but never past the bound', () => {
    const { changes, change, shop } = start();
    expect(change('b', 2)).toEqual([shop]);
    expect(changes.timesOf(shop).quietAt).toBe(5);
    change('c', 9);
    expect(changes.timesOf(shop).quietAt).toBe(10);
    expect(changes.timesOf(changes.waiting('idle')[0]).quietAt).toBe(3);
  });

  it('give one that came while the others were being taken a wait of its own', () => {
    const { changes, change, shop } = start();
    change('b', 11);
    changes.settle(shop, 0);
    expect(changes.timesOf(changes.waiting('shop')[0])).toEqual({
      quietAt: 14,
      deadline: 21,
    });
    changes.settle(shop, 11);
    expect(changes.waiting('shop')).toEqual([]);
  });
});
