import { settingsOf } from '../../__testUtils__/pipelinesOf';
import { assertMayBorrowAccounts } from './borrowedAccounts';

const deployment = {
  kind: 'Deployment',
  spec: { template: { spec: { serviceAccountName: 'api' } } },
};

it.each([
  [
    'fiaas.schibsted.io/v1',
    /or take it over with "throughline adopt shop dev"$/,
  ],
  ['example.com/v1', /or ask the operator .*allowedServiceAccounts$/],
])(
  'offers what can be done about an account that %s owns',
  async (apiVersion, advice) => {
    const account = { metadata: { ownerReferences: [{ apiVersion }] } };
    const context: any = {
      rollout: {
        app: 'shop',
        stage: 'dev',
        target: { platform: { serviceAccounts: { perWorkload: true } } },
      },

      namespace: {
        get: async (kind: string) =>
          kind === 'ServiceAccount' ? account : undefined,
      },
    };
    await expect(
      assertMayBorrowAccounts(
        context,
        [{ name: 'api', objects: [deployment] }] as any,
        settingsOf().tasks,
      ),
    ).rejects.toThrow(advice);
  },
);
