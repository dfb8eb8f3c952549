import { RE2JS } from 're2js';
import { z } from 'zod';
import { messageOf } from '../runtime/messageOf';
import { explained } from './fields';

/** Where a ticket's id goes in its URL. */
export const TICKET_ID = /\{\{\s*id\s*\}\}/g;

function explainPattern(pattern: string): string | undefined {
  try {
    return RE2JS.compile(pattern).matches('')
      ? 'it matches empty text. Write a pattern such as SHOP-\\d+'
      : undefined;
  } catch (error) {
    return `write a regular expression in RE2's syntax, such as SHOP-\\d+ (${messageOf(error)})`;
  }
}

function explainUrl(url: string): string | undefined {
  const filled = url.replace(TICKET_ID, '1');
  return filled !== url &&
    /^https?:\/\/[^/{]+\//.test(url) &&
    !filled.includes('{{') &&
    URL.canParse(filled)
    ? undefined
    : 'write an http or https URL with {{ id }} after its host, such as https://tickets.example.com/browse/{{ id }}';
}

export const ticketSettings = z
  .array(
    z.strictObject({
      pattern: explained(z.string(), explainPattern).describe(
        "A regular expression, in RE2's syntax, that finds a ticket in a commit's message or in a pull request, such as `SHOP-\\d+`.",
      ),
      url: explained(z.string(), explainUrl).describe(
        "The ticket's URL. `{{ id }}` stands for the pattern's first group or, if it has none, for all that it matched.",
      ),
    }),
  )
  .max(50)
  .default([])
  .describe(
    'Turns the tickets that commits and pull requests name into links.',
  );

export type TicketSettings = z.infer<typeof ticketSettings>;
