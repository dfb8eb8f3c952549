import type { Gitea } from '@throughline/local-stack';
import { join } from 'node:path';
import { SHOWCASE } from './config';
import {
  approve,
  approveAfterSoak,
  bypass,
  kubectl,
  mergeAndRelease,
  pause,
  promote,
  registered,
  reject,
  release,
  settles,
  type Step,
} from './steps';

const STOREFRONT_RELEASES = 60;
const STOREFRONT_CHANGES = [
  'Search filters',
  'Faster product images',
  'Gift cards',
  'Basket on small screens',
  'Norwegian translation',
  'Dependency updates',
  'Cookie banner',
];

const apply = (file: string) =>
  kubectl('apply', `--filename=${join(SHOWCASE, file)}`);

const throughToProd = (tag: string): Step[] => [
  registered,
  release('api', tag),
  settles('hardening'),
  promote('prod'),
  settles('prod'),
];

/** The story of the app whose source is in Gitea. */
export const refunds = (api: Gitea['api']): Step[] => [
  registered,
  mergeAndRelease(api, '1.0.0', {
    branch: 'whole-order',
    title: 'Refund a whole order',
    by: 'ana',
    style: 'merge',
    commits: [
      { by: 'ana', hoursAgo: 52, message: 'Add the refund endpoint' },
      { by: 'ana', hoursAgo: 49, message: 'Refuse a second refund' },
    ],
  }),
  settles('dev'),
  approve('prod', 'Read the pull request'),
  settles('prod'),
  mergeAndRelease(
    api,
    '1.1.0',
    {
      branch: 'bank-timeouts',
      title: 'Retry when the bank times out',
      by: 'ines',
      style: 'squash',
      commits: [
        { by: 'ines', hoursAgo: 27, message: 'Retry three times' },
        { by: 'ines', hoursAgo: 26, message: 'Wait longer after each try' },
      ],
    },
    {
      branch: 'part-of-an-order',
      title: 'Refund part of an order',
      body: 'Closes PAY-1230.',
      by: 'ana',
      style: 'merge',
      commits: [
        { by: 'ana', hoursAgo: 7, message: 'Take a list of items' },
        { by: 'ravi', hoursAgo: 3, message: 'Share the postage among items' },
      ],
    },
  ),
];

/** What happens to each app, in order. Progress is kept by position, so add steps only at the end. */
export const STORIES: Record<string, Step[]> = {
  checkout: [
    registered,
    release('api', '2.7.0', { ticket: 'PAY-1182', 'ci.run': '4711' }),
    settles('hardening'),
    approveAfterSoak('prod', 30_000, 'Read the diff; hardening is calm'),
    settles('prod'),
    release('api', '2.8.0', { ticket: 'PAY-1204', 'ci.run': '4736' }),
  ],
  payouts: [registered, release('api', '1.4.0', { ticket: 'PAY-1211' })],
  invoices: [
    ...throughToProd('1.12.0'),
    release('api', '1.13.0-crashloop', { ticket: 'PAY-1190' }),
  ],
  'international-settlement-reconciliation': [
    registered,
    release(
      'bank-statement-importer-and-matcher',
      '2026.11.0-rc.3-with-iso-20022-statement-support',
      {
        'change-advisory-board.reference':
          'CAB-2026-0412: accept ISO 20022 statements from correspondent banks',
      },
    ),
    settles('prod-europe-west'),
  ],
  ledger: [
    registered,
    release('api', '5.0.1', { ticket: 'INC-41' }),
    settles('dev'),
    bypass('prod', 'INC-41: refunds are booked twice'),
    settles('prod'),
    release('api', '5.1.0', { ticket: 'PAY-1175' }),
    settles('hardening'),
    reject('Rounds half cents the wrong way'),
    release('api', '5.1.1', { ticket: 'PAY-1175' }),
  ],
  shipping: [
    registered,
    release('api', '3.4.0'),
    settles('hardening'),
    release('api', '3.5.0-crashloop', { ticket: 'FUL-310' }),
  ],
  recommendations: [
    registered,
    release('api', '0.9.0-flaky', { ticket: 'FUL-322' }),
  ],
  warehouse: [
    ...throughToProd('4.1.0'),
    pause('hardening', 'A load test runs here until Friday'),
    release('api', '4.2.0'),
  ],
  inventory: [
    ...throughToProd('2.0.3'),
    apply('inventory-quota.yaml'),
    // A quota refuses nothing until its controller has counted.
    kubectl(
      'wait',
      '--namespace=inventory-prod',
      'resourcequota/cost-review',
      '--for=jsonpath={.status.hard.pods}=0',
    ),
    kubectl('delete', 'pods', '--namespace=inventory-prod', '--all'),
  ],
  reviews: [...throughToProd('1.0.0'), release('api', '1.1.0')],
  search: throughToProd('1.0.0'),
  pricing: [
    ...throughToProd('6.1.0'),
    release('api', '6.2.0', { ticket: 'WEB-512' }),
    settles('hardening'),
    promote('prod'),
    settles('prod'),
    release('api', '6.3.0-flaky', { ticket: 'WEB-519' }),
    settles('hardening'),
    promote('prod'),
  ],
  'sign-in': [registered, release('api', '8.3.0'), settles('hardening')],
  'point-of-sale': [registered, release('api', '1.6.2')],
  'legacy-reports': [apply('legacy-reports.yaml')],
  storefront: [
    registered,
    ...Array.from({ length: STOREFRONT_RELEASES }, (_, n) => [
      release('web', `3.${Math.floor(n / 10)}.${n % 10}`, {
        ticket: `WEB-${400 + n}`,
        change: STOREFRONT_CHANGES[n % STOREFRONT_CHANGES.length],
      }),
      ...(n % 10 === 5 ? [promote('preview'), settles('preview')] : []),
    ]).flat(),
  ],
};
