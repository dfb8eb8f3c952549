import { Arrivals } from './PendingChanges';

const place = { cluster: 'local', namespace: 'dev' };

describe('changes that come together', () => {
  const start = () => {
    const arrivals = new Arrivals({ quietPeriodMs: 3, maxWaitMs: 10 });
    const change = (form: string, now: number) =>
      arrivals.note(
        place,
        new Map([
          ['shop', form],
          ['idle', 'same'],
        ]),
        now,
      );
    return { arrivals, change, shop: change('a', 0)[0] };
  };

  it('restart the quiet period of their own app, but never past the bound', () => {
    const { arrivals, change, shop } = start();
    expect(change('b', 2)).toEqual([shop]);
    expect(arrivals.timesOf(shop).quietAt).toBe(5);
    change('c', 9);
    expect(arrivals.timesOf(shop).quietAt).toBe(10);
    expect(arrivals.timesOf(arrivals.waiting('idle')[0]).quietAt).toBe(3);
  });

  it('give one that came while the others were being taken a wait of its own', () => {
    const { arrivals, change, shop } = start();
    change('b', 11);
    arrivals.settle(shop, 0);
    expect(arrivals.timesOf(arrivals.waiting('shop')[0])).toEqual({
      quietAt: 14,
      deadline: 21,
    });
    arrivals.settle(shop, 11);
    expect(arrivals.waiting('shop')).toEqual([]);
  });
});
