import type { App, AppEntity } from '../../model/apps';
import { unclaimedApp } from './CatalogApps';
import { judgeName, type NameQuestion } from './judgeName';

const entity = { ref: 'component:default/shop', owner: 'group:default/a' };
const other = 'system:default/store';
const source = 'dir:.throughline';
const held = (more: Partial<AppEntity>, life: App['life'] = 'active') => {
  const app = unclaimedApp('shop');
  return { holder: { ...app, life, entity: { ...app.entity, ...more } } };
};
const live = held({ ...entity, source });
const gone = held({ ...entity, source, missing: true });

it.each<[string, Partial<NameQuestion>, string]>([
  ['nobody has', {}, 'free'],
  ['this repo has', { ...live, sameRepo: true }, 'own'],
  ['a namesake in another repo has', { ...live, sameRepo: false }, 'taken'],
  ['a namesake has, when the repo is unknown', live, 'taken'],
  ['another entity has', held({ ref: other, source }), 'taken'],
  [
    'a vanished entity has',
    held({ ref: other, source, missing: true }),
    'taken',
  ],
  ['runs with no entity', held({}), 'needs-consent'],
  [
    'runs, and names this entity',
    { ...held({}), vouched: [entity.ref] },
    'free',
  ],
  [
    'is only pointed at',
    { ...held({ ref: other }), hasRelease: false },
    'free',
  ],
  ['this repo had', { ...gone, sameRepo: true }, 'own'],
  ['another repo had', { ...gone, sameRepo: false }, 'taken'],
  [
    'another repo had, and never released',
    { ...gone, sameRepo: false, hasRelease: false },
    'free',
  ],
  [
    'another owner had',
    {
      ...gone,
      sameRepo: true,
      entity: { ...entity, owner: 'group:default/b' },
    },
    'taken',
  ],
  [
    'is being decommissioned',
    held({ ref: other, source }, 'decommissioning'),
    'taken',
  ],
  [
    'was decommissioned',
    held({ ref: other, source }, 'decommissioned'),
    'free',
  ],
])('judges a name that %s', (_, question, verdict) => {
  expect(
    judgeName({
      holder: undefined,
      hasRelease: true,
      vouched: [],
      entity,
      ...question,
    }),
  ).toBe(verdict);
});
