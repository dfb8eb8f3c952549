import { z } from 'zod';
import {
  error,
  formatPath,
  quote,
  warning,
  type Finding,
  type Path,
} from './finding';
import { keyRules, type Refusal } from './keyRules';
import { didYouMean, listNames, suggest, suggestOrComplete } from './suggest';

/** Our keys that a FIAAS file's own words, such as net or origins, come close to by chance. */
const NEAR_COMMON_WORDS = [
  'follow',
  'origin',
  'set',
  'scratch',
  'secrets',
  'sidecars',
  'spread',
];

/** Keys of ours inside FIAAS's maps. */
const INNER_KEYS_NOT_IN_FIAAS = [
  'scope',
  'secret_name',
  'memory_threshold_percentage',
];

/** What holds for all the maps of one document. */
export interface KeyPolicy {
  /** The document is FIAAS's or Keptn's, where a key that is like none of ours is only a warning. */
  unknownKeysWarn: boolean;
  /** Its top-level keys that FIAAS does not have. */
  notInFiaas?: string[];
  /** Whether a top-level key only holds what aliases use elsewhere, so that nothing is lost with it. */
  holdsAnchors?: (key: string) => boolean;
}

/** What to say of a key that a map's schema does not have. Undefined if it is known and asks for nothing. */
export function judgeUnknownKey(
  schema: z.ZodObject,
  path: Path,
  value: unknown,
  { unknownKeysWarn, notInFiaas = [], holdsAnchors }: KeyPolicy,
): Finding | undefined {
  const {
    refused = {},
    closed,
    open,
    foreign,
    unread,
  } = keyRules.get(schema) ?? {};
  const [parent, key] = [path.slice(0, -1), String(path.at(-1))];
  if (foreign || unread?.includes(key)) return undefined;
  const known = Object.keys(schema.shape);
  const where = parent.length > 0 ? ` in ${formatPath(parent)}` : '';
  const unknown = `unknown key ${quote(key)}${where}`;

  if (Object.hasOwn(refused, key)) {
    const isEmpty =
      value === null ||
      (typeof value === 'object' && Object.keys(value).length === 0);
    return isEmpty
      ? undefined
      : refuse(path, `${formatPath(path)}:`, refused[key]);
  }

  if (open) {
    const near = suggest(key, known);
    const fix = `Rename it to ${near}; or, if a mutator reads it, to something less alike.`;
    return near
      ? { ...error(path, unknown + didYouMean(near), fix), fiaasAccepted: true }
      : undefined;
  }

  const meant = suggestOrComplete(key, known);
  if (meant)
    return {
      ...error(path, unknown + didYouMean(meant), `Rename it to ${meant}.`, [
        [...parent, meant],
      ]),
      fiaasAccepted:
        schema.shape[meant] instanceof z.ZodOptional &&
        !isMeantForUs(key, [...parent, meant], notInFiaas),
    };
  const meantRefused = suggest(key, Object.keys(refused));
  if (meantRefused)
    return refuse(
      path,
      `${unknown}${didYouMean(meantRefused)} Even so,`,
      refused[meantRefused],
    );

  const fix = `Remove it. The keys here are ${listNames(known)}.`;
  if (closed)
    return error(path, `${quote(key)} is not allowed${where}: ${closed}`, fix);
  // A check that is dropped with only a warning is a check that cannot fail.
  if (/(task|evaluation)s?$/i.test(key)) {
    const what = /tasks?$/i.test(key) ? 'Tasks' : 'Evaluations';
    const move = `Name ${what.toLowerCase()} in preDeployment${what} or postDeployment${what}, under a spec's context or an AppContext's spec.`;
    return {
      ...error(path, `${unknown}: checks named there would never run`, move),
      fiaasAccepted: true,
    };
  }
  return unknownKeysWarn || (parent.length === 0 && holdsAnchors?.(key))
    ? warning(path, `${unknown} is ignored`, fix)
    : error(path, unknown, fix);
}

function refuse(
  path: Path,
  subject: string,
  { cause, fix, severity = 'error', fiaasAccepted }: Refusal,
): Finding {
  return { severity, path, message: `${subject} ${cause}`, fix, fiaasAccepted };
}

/** Whether a misspelled key was written for Throughline, so that FIAAS's ignoring it is no excuse. */
function isMeantForUs(
  written: string,
  meant: Path,
  notInFiaas: string[],
): boolean {
  const [top, key] = [String(meant[0]), String(meant.at(-1))];
  if (meant.length > 1)
    return notInFiaas.includes(top) || INNER_KEYS_NOT_IN_FIAAS.includes(key);
  // A FIAAS file's own `service` is a word, and no slip for a key that came later, such as service_account.
  const isOwnWord =
    key.startsWith(`${written}_`) || NEAR_COMMON_WORDS.includes(key);
  return notInFiaas.includes(key) && !isOwnWord;
}
