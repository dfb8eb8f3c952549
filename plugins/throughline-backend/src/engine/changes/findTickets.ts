import { RE2JS } from 're2js';
import { TICKET_ID, type TicketSettings } from '../../config/ticketSettings';
import { uniqueTickets } from '../../model/changes/changeEntries';
import { CHANGE_LIMITS } from '../../model/changes/limits';
import type { Ticket } from '../../model/changes/types';

/** Undefined if the text names none. */
export type FindTickets = (text: string) => Ticket[] | undefined;

const SEARCHED_CHARACTERS = 10_000;
const LONGEST_ID = 100;

/** RE2 takes linear time, whatever the operator's pattern and the committer's text. */
export function createTicketFinder(settings: TicketSettings): FindTickets {
  const kinds = settings.map(({ pattern, url }) => ({
    pattern: RE2JS.compile(pattern),
    url,
  }));
  return text => {
    const found = kinds.flatMap(({ pattern, url }) => {
      const matcher = pattern.matcher(text.slice(0, SEARCHED_CHARACTERS));
      const tickets: Ticket[] = [];
      while (matcher.find()) {
        const id = matcher.group() ?? '';
        const key = (pattern.groupCount() > 0 && matcher.group(1)) || id;
        if (id.length <= LONGEST_ID)
          tickets.push({
            id,
            url: url.replace(TICKET_ID, () =>
              new URLSearchParams({ key }).toString().slice('key='.length),
            ),
          });
      }
      return tickets;
    });
    return found.length > 0
      ? uniqueTickets(found).slice(0, CHANGE_LIMITS.tickets)
      : undefined;
  };
}
