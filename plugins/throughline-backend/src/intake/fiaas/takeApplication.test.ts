import { takeApplication } from './takeApplication';

const withId = (id: string): any => ({
  metadata: {
    uid: 'u',
    name: 'shop',
    namespace: 'n',
    labels: { 'fiaas/deployment_id': id },
  },
  spec: { application: 'shop' },
});

it.each([
  ['takes a form that the server has', [withId('1')], 1],
  ['leaves a form that only a lagging watch still has', [withId('2')], 0],
  ['leaves an Application that is gone', [], 0],
])('%s', async (_what, live, lookups) => {
  const find = jest.fn().mockRejectedValue(new Error('far enough'));
  const services: any = {
    store: { fiaas: { of: async () => [{ digest: 'of a later form' }] } },
    clusters: { namespace: () => ({ list: async () => live }) },
    apps: { find },
  };
  await takeApplication(services, 'local', withId('1')).catch(() => {});
  expect(find).toHaveBeenCalledTimes(lookups);
});
