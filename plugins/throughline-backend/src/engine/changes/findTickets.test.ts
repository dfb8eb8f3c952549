import { settingsOf } from '../../__testUtils__/pipelinesOf';
import { createTicketFinder } from './findTickets';

const finderOf = (...tickets: object[]) =>
  createTicketFinder(settingsOf({ tickets }).tickets);
const jira = { pattern: '\\bSHOP-\\d+', url: 'https://t.example/{{ id }}' };

it('links each ticket once, by the whole match or the first group', () => {
  const find = finderOf(jira, {
    pattern: '(?i)bug (\\S+)',
    url: 'https://b.example/?id={{id}}',
  });

  expect(find('SHOP-1, SHOP-1, WORKSHOP-2\n\nBug a&b=/$&')).toEqual([
    { id: 'SHOP-1', url: 'https://t.example/SHOP-1' },
    { id: 'Bug a&b=/$&', url: 'https://b.example/?id=a%26b%3D%2F%24%26' },
  ]);
  expect(find('Nothing')).toBeUndefined();
});

it('keeps ten of many', () => {
  const text = Array.from({ length: 99 }, (_, id) => `SHOP-${id}`).join(' ');

  expect(finderOf(jira)(text)).toHaveLength(10);
});

it.each([
  [{ pattern: 'SHOP-(' }, /tickets\[0\].pattern: write a regular expression/],
  [{ pattern: '\\d*' }, /it matches empty text/],
  [{ url: 'https://t.example/' }, /with \{\{ id \}\} after its host/],
  [{ url: 'https://{{ id }}.example/' }, /after its host/],
  [{ url: 'https://t.example/{{ id }}/{{ key }}' }, /after its host/],
  [{ url: 'ftp://t.example/{{ id }}' }, /an http or https URL/],
])('refuses the setting %j', (bad, message) => {
  expect(() => finderOf({ ...jira, ...bad })).toThrow(message);
});
