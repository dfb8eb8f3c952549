import type { z } from 'zod';
import { withSecrecy } from '../lint/secrecy';
import { mayHoldCredentials } from '../values/origin';
import { checkedText } from './fields';

const CREDENTIALS = 'it must hold no credentials, which the operator keeps';

/** A text that may be a URL, and must then hold no credentials. */
export function address(
  explain: (value: string) => string | undefined,
  fix: string,
): z.ZodType<string, unknown> {
  const hasCredentials = (value: string) =>
    value.includes('://') && mayHoldCredentials(value);
  return withSecrecy(
    checkedText(
      value => (hasCredentials(value) ? CREDENTIALS : explain(value)),
      fix,
    ),
    hasCredentials,
  );
}

export function explainInvalidOciChart(value: string): string | undefined {
  if (value.replace(/^oci:\/\/[^/]*/, '').includes(':'))
    return 'its tag belongs in version, and the release records its digest';
  return /^oci:\/\/[-\w.]+(:\d+)?(\/[a-z\d][-\w.]*)+$/.test(value)
    ? undefined
    : 'it needs a registry and a path, in lower case';
}

export const chartRepo = address(value => {
  if (value.startsWith('oci://'))
    return 'a chart in an OCI registry has its whole address in chart, and no repo';
  return /^https?:\/\/[-\w.]+(:\d+)?(\/[!-~]*)?$/.test(value)
    ? undefined
    : 'it is not an http or https URL';
}, 'Write the URL that helm repo add takes, such as https://charts.example.com.');
