import { explainNotArrived, findRunners } from './findRunners';
import { isImage } from './images';

const DIGEST = `@sha256:${'a'.repeat(64)}`;

it.each([
  ['nginx', 'docker.io/library/nginx:latest', true],
  ['index.docker.io/acme/api:1', 'acme/api:1', true],
  [`acme/api:1${DIGEST}`, 'acme/api:1', true],
  [`acme/api${DIGEST}`, `acme/api:1${DIGEST}`, true],
  ['acme/api:1', `acme/api:1${DIGEST}`, false],
  [`acme/api${DIGEST}`, 'acme/api', false],
  ['acme/api:10', 'acme/api:1', false],
  ['localhost:5000/api:1', 'api:1', false],
])('%s runs %s: %s', (live, released, expected) => {
  expect(isImage(live, released)).toBe(expected);
});

describe('the arrival of worker', () => {
  const live = (name: string, image: string, chart?: string): any => ({
    kind: 'Deployment',
    rules: {},
    object: { metadata: { name, labels: { 'helm.sh/chart': chart } } },
    template: { spec: { containers: [{ image: 'proxy:1' }, { image }] } },
  });

  const cron = (name: string, image: string) => ({
    ...live(name, image),
    kind: 'CronJob',
    rules: { scheduled: true },
  });

  it.each<[string, any[], RegExp | undefined, object?]>([
    [
      'nothing runs it',
      [live('other', 'other:2')],
      /no Deployment.* runs app:2/,
    ],
    [
      'an old, ready object',
      [live('jobs', 'app:1')],
      /Deployment jobs runs app:1, not app:2/,
    ],
    [
      'only its sibling is new',
      [live('shop-api', 'app:2'), live('shop-worker', 'app:1')],
      /shop-worker runs app:1/,
    ],
    [
      'only its sibling is old',
      [live('shop-api', 'app:1'), live('shop-worker', 'app:2')],
      undefined,
    ],
    ['only its sibling exists', [live('shop-api', 'app:2')], /no Deployment/],
    [
      'one of two objects is old',
      [live('a', 'app:2'), live('b', 'app:1')],
      /b runs app:1.*"object"/,
    ],
    [
      'the named object is new',
      [live('a', 'app:2'), live('b', 'app:1')],
      undefined,
      { kind: 'Deployment', name: 'a' },
    ],
    [
      'the named object is absent',
      [live('a', 'app:2')],
      /no StatefulSet a/,
      { kind: 'StatefulSet', name: 'a' },
    ],
    ['only a CronJob runs it', [cron('nightly', 'app:2')], undefined],
    [
      'only an old CronJob runs it',
      [cron('nightly', 'app:1')],
      /CronJob nightly runs app:1/,
    ],
    [
      'a CronJob borrows its image',
      [live('jobs', 'app:2'), cron('backup', 'app:1')],
      undefined,
    ],
    [
      'a CronJob has its name',
      [live('server', 'app:2'), cron('shop-worker', 'app:1')],
      /CronJob shop-worker runs app:1/,
    ],
    [
      'a CronJob has nearly its name',
      [live('jobs', 'app:1'), cron('clean-worker', 'app:2')],
      /Deployment jobs runs app:1/,
    ],
    [
      'the chart is old',
      [live('worker', 'app:2', 'shop-1.0.0')],
      /of chart shop-1.0.0/,
    ],
    ['the chart is new', [live('worker', 'app:2', 'shop-1.1.0_b7')], undefined],
    [
      "it is a subchart's",
      [live('worker', 'app:2', 'shop-jobs-0.1.0')],
      undefined,
    ],
  ])('where %s', (...[, all, expected, object]) => {
    const released: any = {
      definition: { workloads: [{ name: 'api' }, { name: 'worker', object }] },
      workloads: [
        { name: 'api', image: 'app:2' },
        { name: 'worker', image: 'app:2' },
      ],
      artifacts: { shop: '1.1.0+b7' },
    };
    expect(
      explainNotArrived(
        findRunners(all, released, 'worker'),
        released,
        'worker',
      ) ?? 'arrived',
    ).toMatch(expected ?? /^arrived$/);
  });
});
