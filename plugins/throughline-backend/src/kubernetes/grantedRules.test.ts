import { KubernetesError } from '../model/errors/KubernetesError';
import { Outage } from '../model/errors/Outage';
import { provesRight, readGrantedRules } from './grantedRules';

const RULE = {
  apiGroups: ['apps'],
  resources: ['deployments'],
  verbs: ['get'],
};
const DEPLOYMENTS = {
  root: 'apis/apps/v1',
  plural: 'deployments',
  namespaced: true,
};

it.each([
  ['the very rule', {}, {}, true],
  ['wildcards', { apiGroups: ['*'], resources: ['*'], verbs: ['*'] }, {}, true],
  ['the core group', { apiGroups: [''] }, { root: 'api/v1' }, true],
  ['another group', { apiGroups: [''] }, {}, false],
  ['a subresource', { resources: ['deployments/scale'] }, {}, false],
  ['another verb', { verbs: ['list'] }, {}, false],
  ['single objects', { resourceNames: ['api'] }, {}, false],
  ['a cluster-wide kind', {}, { namespaced: false }, false],
])('judges a right by a rule with %s', (_, rule, resource, expected) => {
  expect(
    provesRight([{ ...RULE, ...rule }], { ...DEPLOYMENTS, ...resource }, 'get'),
  ).toBe(expected);
});

it('goes by no list that is incomplete or refused, and waits out an outage', async () => {
  const read = (reply: object) =>
    readGrantedRules(
      {
        json: async (): Promise<any> =>
          reply instanceof Error ? Promise.reject(reply) : { status: reply },
      },
      'shop-dev',
    );
  const resourceRules = [RULE];
  expect(await read({ resourceRules, incomplete: false })).toEqual([RULE]);
  expect(await read({ resourceRules, incomplete: true })).toEqual([]);
  expect(await read(new KubernetesError(403, {}))).toEqual([]);
  await expect(read(new Outage('no answer'))).rejects.toThrow('no answer');
});
