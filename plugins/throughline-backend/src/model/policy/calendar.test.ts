import { z } from 'zod';
import { policyFields, policyOf } from '../../config/policySettings';
import { calendarWaits, describeWindow } from './calendar';

const policy = (settings: object) =>
  policyOf(z.strictObject(policyFields).parse(settings));
const waitsAt = (settings: object, time: string) =>
  calendarWaits(policy(settings), Date.parse(time)).map(
    ({ kind, until }) =>
      `${kind} ${new Date(until!).toISOString().slice(0, 16)}`,
  );
const office = {
  days: ['mon', 'tue', 'wed', 'thu'],
  from: '09:00',
  until: '16:00',
  timeZone: 'Europe/Oslo',
};
const night = {
  days: ['fri'],
  from: '22:00',
  until: '02:00',
  timeZone: 'America/New_York',
};

describe('a window', () => {
  it.each([
    [
      'is shut just before it opens',
      office,
      '2027-01-04T07:59:59Z',
      ['window 2027-01-04T08:00'],
    ],
    ['is open from its first instant', office, '2027-01-04T08:00Z', []],
    [
      'is shut at its last',
      office,
      '2027-01-04T15:00Z',
      ['window 2027-01-05T08:00'],
    ],
    [
      'waits over the weekend',
      office,
      '2027-01-07T15:00Z',
      ['window 2027-01-11T08:00'],
    ],
    [
      'keeps to the wall clock into summer time',
      office,
      '2027-03-26T12:00Z',
      ['window 2027-03-29T07:00'],
    ],
    [
      'runs past midnight, into a day that it does not name',
      night,
      '2027-01-09T06:30Z',
      [],
    ],
    [
      'does not open on the morning of its own day',
      night,
      '2027-01-08T06:30Z',
      ['window 2027-01-09T03:00'],
    ],
    [
      'takes its days from its own zone',
      { days: ['mon'], timeZone: 'Pacific/Auckland' },
      '2027-01-03T12:00Z',
      [],
    ],
    [
      'waits a week if it has just shut',
      { days: ['mon'], timeZone: 'UTC' },
      '2027-01-05T00:00Z',
      ['window 2027-01-11T00:00'],
    ],
    [
      'is not opened by an hour that the clocks skip',
      { from: '02:00', until: '03:00', timeZone: 'Europe/Oslo' },
      '2027-03-28T00:30Z',
      ['window 2027-03-29T00:00'],
    ],
  ])('%s', (_, window, time, expected) => {
    expect(waitsAt({ windows: [window] }, time)).toEqual(expected);
  });

  it('is one of several, of which the first to open counts', () => {
    expect(waitsAt({ windows: [office, night] }, '2027-01-08T12:00Z')).toEqual([
      'window 2027-01-09T03:00',
    ]);
  });

  it('is put in words', () => {
    expect(
      policy({
        windows: [office, { ...night, days: ['fri', 'mon', 'wed'] }],
      }).windows.map(describeWindow),
    ).toEqual([
      'Mon-Thu 09:00-16:00 Europe/Oslo',
      'Mon, Wed, Fri 22:00-02:00 America/New_York',
    ]);
  });
});

describe('a freeze', () => {
  const holidays = {
    from: '2026-12-20',
    until: '2027-01-02',
    timeZone: 'Asia/Tokyo',
    reason: 'Year end',
  };

  it('holds from its start until its end, in its own zone', () => {
    expect(waitsAt({ freezes: [holidays] }, '2026-12-19T14:59Z')).toEqual([]);
    expect(
      calendarWaits(
        policy({ freezes: [holidays] }),
        Date.parse('2026-12-19T15:00Z'),
      ),
    ).toEqual([
      {
        kind: 'freeze',
        message: 'Frozen until Sat 2027-01-02 00:00 Asia/Tokyo: Year end',
        until: Date.parse('2027-01-01T15:00Z'),
      },
    ]);
    expect(waitsAt({ freezes: [holidays] }, '2027-01-01T15:00Z')).toEqual([]);
  });

  it('lasts through one that follows, and then until a window opens', () => {
    const audit = {
      from: '2027-01-01T15:00',
      until: '2027-01-04T20:00',
      timeZone: 'UTC',
    };
    expect(
      waitsAt(
        { freezes: [audit, holidays], windows: [office] },
        '2026-12-21T10:00Z',
      ),
    ).toEqual(['freeze 2027-01-04T20:00', 'window 2027-01-05T08:00']);
  });
});

describe('on a night when the clocks are changed', () => {
  it('a window that ends in the skipped hour is shut once the clocks are past it', () => {
    const windows = [
      { days: ['sun'], until: '01:30', timeZone: 'Europe/London' },
    ];
    expect(waitsAt({ windows }, '2027-03-28T00:59Z')).toEqual([]);
    expect(waitsAt({ windows }, '2027-03-28T02:15+01:00')).toEqual([
      'window 2027-04-03T23:00',
    ]);
  });

  it('a freeze with an offset keeps to that instant', () => {
    const freezes = [
      {
        from: '2027-10-30',
        until: '2027-10-31T01:30+01:00',
        timeZone: 'Europe/London',
      },
    ];
    expect(waitsAt({ freezes }, '2027-10-31T00:15Z')).toEqual([
      'freeze 2027-10-31T00:30',
    ]);
    expect(waitsAt({ freezes }, '2027-10-31T01:15Z')).toEqual([]);
  });

  const QUARTER = 15 * 60_000;
  // By an hour, by half an hour, and at midnight; forward and back.
  describe.each([
    ['Europe/London', '2027-03-28T01:00Z'],
    ['Europe/London', '2027-10-31T01:00Z'],
    ['Australia/Lord_Howe', '2027-10-02T15:30Z'],
    ['Australia/Lord_Howe', '2027-04-03T15:00Z'],
    ['America/Santiago', '2027-09-05T04:00Z'],
    ['America/Santiago', '2027-04-04T03:00Z'],
  ])('in %s at %s', (timeZone, change) => {
    const format = new Intl.DateTimeFormat('sv', {
      timeZone,
      dateStyle: 'short',
      timeStyle: 'short',
    });
    // What the clocks show at each quarter of an hour, from 90 minutes before the change until over a week after it.
    const readings = Array.from({ length: 800 }, (_, at) => {
      const time = Date.parse(change) + (at - 6) * QUARTER;
      return { time, wall: format.format(time) };
    });
    const near = readings.slice(0, 13);
    const wallOf = (time: number) =>
      new Date(time).toISOString().slice(0, 16).replace('T', ' ');
    const start = Date.parse(`${near[0].wall}Z`);
    const marks = Array.from({ length: 9 }, (_, at) =>
      wallOf(start + at * 2 * QUARTER + (at % 2) * QUARTER),
    );
    const pairs = marks.flatMap(from =>
      marks.filter(until => until !== from).map(until => [from, until]),
    );

    function findMistakes(settings: object, isOpen: (wall: string) => boolean) {
      const rules = policy(settings);
      const found = near.map(
        ({ time }) => calendarWaits(rules, time).at(-1)?.until ?? time,
      );
      const expected = near.map(
        (_, at) => readings.slice(at).find(({ wall }) => isOpen(wall))?.time,
      );
      return found.some((time, at) => time !== expected[at])
        ? [{ settings, found, expected }]
        : [];
    }

    it('they are changed', () => {
      expect(Date.parse(`${near[12].wall}Z`) - start).not.toBe(12 * QUARTER);
    });

    it('a window is open whenever they show a time in it', () => {
      for (const [opening, closing] of pairs) {
        const [date, from] = opening.split(' ');
        const until = closing.slice(11);
        const midnight = Date.parse(date);
        const day = new Date(midnight).toUTCString().slice(0, 3).toLowerCase();
        const spans = [0, 7].map(days => [
          `${wallOf(midnight + days * 96 * QUARTER).slice(0, 10)} ${from}`,
          `${wallOf(midnight + (days + Number(until < from)) * 96 * QUARTER).slice(0, 10)} ${until}`,
        ]);
        expect(
          findMistakes(
            { windows: [{ days: [day], from, until, timeZone }] },
            wall => spans.some(([first, end]) => first <= wall && wall < end),
          ),
        ).toEqual([]);
      }
    });

    it('a freeze holds whenever they show a time in it', () => {
      for (const [from, until] of pairs.filter(([a, b]) => a < b))
        expect(
          findMistakes(
            { freezes: [{ from, until, timeZone }] },
            wall => wall < from || wall >= until,
          ),
        ).toEqual([]);
    });
  });
});
