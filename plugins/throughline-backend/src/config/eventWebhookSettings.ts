import { z } from 'zod';
import { explained, name, secret } from './fields';

export const EVENT_TYPES = [
  'dev.throughline.rollout.started',
  'dev.throughline.rollout.ended',
  'dev.throughline.phase.started',
  'dev.throughline.phase.ended',
  'dev.throughline.approval.requested',
] as const;

/** Standard Webhooks' bounds. */
const KEY_BYTES = { min: 24, max: 64 };

/** `pattern` may end in `*`. */
export function matchesType(pattern: string, type: string): boolean {
  return pattern.endsWith('*')
    ? type.startsWith(pattern.slice(0, -1))
    : type === pattern;
}

function explainType(pattern: string): string | undefined {
  return EVENT_TYPES.some(type => matchesType(pattern, type))
    ? undefined
    : `matches no event. Use one of ${EVENT_TYPES.join(', ')}, or the start of one followed by *`;
}

function explainKey(key: string): string | undefined {
  const text = key.replace(/^whsec_/, '');
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text &&
    bytes.length >= KEY_BYTES.min &&
    bytes.length <= KEY_BYTES.max
    ? undefined
    : `must be ${KEY_BYTES.min} to ${KEY_BYTES.max} bytes in base64. Make one with: echo "whsec_$(openssl rand -base64 32)"`;
}

function explainUrl(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password
    ? undefined
    : 'must start with https:// or http://, and hold no user or password';
}

const webhook = z.strictObject({
  name: name.describe(
    'Names the receiver in logs and metrics. Events that wait for it are kept under this name.',
  ),
  url: secret(explained(z.string(), explainUrl)).describe(
    'Where each event is posted. Redirects are not followed.',
  ),
  secrets: secret(
    z.array(explained(z.string().trim(), explainKey)).min(1),
  ).describe(
    'The keys that sign each request, as Standard Webhooks has it. To rotate one, list both until the receiver has the new one.',
  ),
  types: z
    .array(explained(z.string(), explainType))
    .min(1)
    .default(['*'])
    .describe(
      'The types of event to send, such as `dev.throughline.rollout.ended`. A type may end in `*`.',
    ),
});

export const eventWebhookSettings = explained(z.array(webhook), webhooks => {
  const names = webhooks.map(each => each.name);
  const repeated = names.find((each, index) => names.indexOf(each) < index);
  return repeated && `two are named ${repeated}. Give each its own name`;
})
  .default([])
  .describe('Web services that are sent signed CloudEvents about rollouts.');

export type EventWebhook = z.infer<typeof webhook>;
